#include "features/debugger/type_history.h"

#include "base/memory.h"
#include "binary/dwarf/location.h"

#include <dwarf.h>
#include <stdlib.h>

void type_history_deinit(struct type_history *history) {
    map_deinit(&history->changed, free);
}

/* The complete struct, union or enum that a child of a unit names, or null. */
static struct type *named_type(struct types *types, Dwarf_Die *die) {
    int tag = dwarf_tag(die);
    if (!dwarf_diename(die) || (tag != DW_TAG_structure_type && tag != DW_TAG_class_type && tag != DW_TAG_union_type &&
                                tag != DW_TAG_enumeration_type && tag != DW_TAG_typedef))
        return NULL;
    struct type *type = types_read(types, die);
    bool has_layout = type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || type->kind == TYPE_ENUM;
    return has_layout && !type->incomplete ? type : NULL;
}

static bool first_child(const struct version *version, Dwarf_Die *child) {
    Dwarf_Die unit = version->die;
    return unit.addr && dwarf_child(&unit, child) == 0;
}

static void compare(struct type_history *history, const struct version *before, const struct version *after) {
    struct types types = {0};
    struct type_map former = {0};
    Dwarf_Die die;
    for (bool more = first_child(before, &die); more; more = dwarf_siblingof(&die, &die) == 0) {
        struct type *type = named_type(&types, &die);
        if (type)
            map_put(&former, dwarf_diename(&die), type);
    }
    for (bool more = first_child(after, &die); more; more = dwarf_siblingof(&die, &die) == 0) {
        const struct type *type = named_type(&types, &die), *old = type ? map_get(&former, dwarf_diename(&die)) : NULL;
        if (!old || type_same_layout(old, type) || map_get(&history->changed, dwarf_diename(&die)))
            continue;
        char *name = string_copy(dwarf_diename(&die));
        map_put(&history->changed, name, name);
    }
    map_clear(&former);
    types_deinit(&types);
}

void type_history_update(struct type_history *history, struct program *program) {
    for (size_t i = 0; history->generation < program->generation && i < program->units.count; i++) {
        const struct version_list *versions = &program->units.items[i]->versions;
        for (size_t j = 1; j < versions->count; j++)
            if (versions->items[j]->generation > history->generation)
                compare(history, versions->items[j - 1], versions->items[j]);
    }
    history->generation = program->generation;
}

static struct type *find_in(const struct version *version, struct types *types, const char *name, const char *file) {
    Dwarf_Die die;
    for (bool more = first_child(version, &die); more; more = dwarf_siblingof(&die, &die) == 0) {
        struct type *type = string_equal(dwarf_diename(&die), name) ? named_type(types, &die) : NULL;
        if (type && (!file || string_equal(location_of_die(version->image->sources, &type->die).file, file)))
            return type;
    }
    return NULL;
}

struct type *type_history_newest(const struct type_history *history, struct program *program, struct types *types,
                                 const char *name, const char *file) {
    struct type *newest = NULL;
    unsigned generation = 0;
    for (size_t i = 0; name && map_get(&history->changed, name) && i < program->units.count; i++) {
        const struct version_list *versions = &program->units.items[i]->versions;
        const struct version *version = versions->count ? versions->items[versions->count - 1] : NULL;
        struct type *type = version && version->generation > generation ? find_in(version, types, name, file) : NULL;
        if (type) {
            newest = type;
            generation = version->generation;
        }
    }
    return newest;
}
