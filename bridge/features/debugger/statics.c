#include "features/debugger/statics.h"

#include "base/file.h"
#include "base/memory.h"
#include "binary/dwarf/location.h"
#include "binary/elf/units.h"

#include <dwarf.h>
#include <stdlib.h>

/* Whether a local of this name is in scope. A function's own static is listed in its scopes too, and is told from a
 * local by its constant address. */
static bool is_hidden(Dwarf_Die *scopes, int count, const char *name) {
    Dwarf_Die die;
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t length;
    if (count < 2 || dwarf_getscopevar(scopes, count - 1, name, 0, NULL, 0, 0, &die) < 0)
        return false;
    return !dwarf_attr(&die, DW_AT_location, &attribute) || dwarf_getlocation(&attribute, &operations, &length) != 0 ||
           !length || operations->atom != DW_OP_const8u;
}

static void add_names(struct string_list *names, struct definition *variable, Dwarf_Die *scopes, int count) {
    struct location place = location_of_die(variable->version->image->sources, &variable->die);
    list_push(names, string_format("%s @ %s:%d", variable->name, path_name(place.file ? place.file : ""), place.line));
    if (!is_hidden(scopes, count, variable->name))
        list_push(names, string_copy(variable->name));
}

static bool is_variable(const struct definition *definition) {
    return definition->kind == DEFINITION_VARIABLE && definition->has_die;
}

void statics_find(struct program *program, uint64_t address, struct string_list *mistaken, struct string_list *added) {
    const struct version *version = program_version_at(program, address);
    if (!version || version->unit->versions.count < 2)
        return;
    struct image *image = program_image_at(program, address);
    Dwarf_Die unit, *scopes = NULL;
    int count = image_unit_at(image, address, &unit) ? dwarf_getscopes(&unit, address - image->bias, &scopes) : 0;
    for (size_t i = 0; version->generation && i < version->definitions.count; i++) {
        struct definition *definition = version->definitions.items[i];
        if (is_variable(definition) && definition->identity->home != image)
            add_names(mistaken, definition, scopes, count);
    }
    const struct version *newest = program_version(program, version->unit);
    for (size_t i = 0; newest != version && i < newest->definitions.count; i++) {
        const struct definition *definition = newest->definitions.items[i];
        if (is_variable(definition) && !version_find(version, definition->key, definition->external) &&
            !is_hidden(scopes, count, definition->name))
            list_push(added, string_copy(definition->name));
    }
    free(scopes);
}
