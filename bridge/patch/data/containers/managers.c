/* A manager is a static member of a class template, whose argument is the type of the object. */
#include "patch/data/containers/managers.h"

#include "base/memory.h"

#include <dwarf.h>

struct finder {
    struct changes *changes;
    struct entry_by_number classes;      /* a manager's declaration -> the entry of its class */
    struct number_set indexed;           /* catalogs */
    struct definition_by_number matches; /* identity -> its new definition */
};

bool is_lambda_type(const struct type *type) {
    const char *name = type->kind == TYPE_STRUCT ? dwarf_diename((Dwarf_Die *)&type->die) : "";
    return !name || string_starts_with(name, "<lambda");
}

static bool is_manager(const struct definition *definition) {
    return definition->kind == DEFINITION_FUNCTION && definition->has_die &&
           (string_equal(definition->name, "_M_manager") || string_equal(definition->name, "_S_manage"));
}

static void index_classes(struct finder *finder, struct catalog *catalog) {
    if (set_contains(&finder->indexed, (uintptr_t)catalog))
        return;
    set_add(&finder->indexed, (uintptr_t)catalog);
    for (size_t i = 0; i < catalog->entries.count; i++) {
        struct catalog_entry *entry = catalog->entries.items[i];
        bool is_any = string_starts_with(entry->key, "std::any::_Manager_");
        Dwarf_Die method;
        if ((is_any || string_starts_with(entry->key, "std::_Function_")) &&
            type_declares(&(struct type){.die = entry->die}, is_any ? "_S_manage" : "_M_manager", &method))
            map_put(&finder->classes, (uintptr_t)method.addr, entry);
    }
}

static struct type *class_of(struct finder *finder, struct catalogs *catalogs, struct definition *function) {
    Dwarf_Die die = function->die;
    Dwarf_Attribute attribute;
    index_classes(finder, catalogs_get(catalogs, &function->version->die));
    dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &die);
    dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &die);
    struct catalog_entry *entry = map_get(&finder->classes, (uintptr_t)die.addr);
    return entry ? entry_type(entry) : NULL;
}

static bool read_manager(struct finder *finder, struct catalogs *catalogs, struct definition *function,
                         struct manager *manager) {
    struct type *owner = class_of(finder, catalogs, function);
    if (owner && type_is_named(owner, "_Function_handler<"))
        owner = owner->member_count ? owner->members[0].type : NULL;
    if (!owner || !owner->cpp.argument)
        return false;
    *manager =
        (struct manager){.type = owner->cpp.argument,
                         .pointer = {.kind = TYPE_POINTER, .size = 8, .alignment = 8, .target = owner->cpp.argument},
                         .definition = function,
                         .is_in_any = type_is_named(owner, "_Manager_"),
                         .is_inside = type_is_named(owner, "_Manager_internal<")};
    if (manager->is_in_any)
        return true;
    Dwarf_Die constant;
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    bool is_known = type_declares(owner, "__stored_locally", &constant) &&
                    dwarf_formudata(dwarf_attr(&constant, DW_AT_const_value, &attribute), &value) == 0;
    manager->is_inside = value;
    return is_known;
}

static void add_manager(struct finder *finder, struct definition *function, struct manager_list *all) {
    struct changes *changes = finder->changes;
    struct manager manager, successor;
    if (!function->identity || function->identity->current != function ||
        !read_manager(finder, &changes->layouts->catalogs, function, &manager))
        return;
    struct live_unit *unit = function->version->unit;
    struct definition *fresh = map_get(&finder->matches, (uintptr_t)function->identity);
    manager.address = function->identity->address;
    manager.is_outdated = !fresh && (plan_find(changes->plan, unit) ||
                                     function->version != program_version(changes->plan->program, unit));
    manager.changes_place =
        fresh && read_manager(finder, &changes->fresh, fresh, &successor) && successor.is_inside != manager.is_inside;
    list_push(all, memory_copy(&manager, sizeof manager));
}

void managers_find(struct changes *changes, struct manager_list *all) {
    struct finder finder = {.changes = changes};
    struct program *program = changes->plan->program;
    list_for_each (match, &changes->matches)
        if ((*match)->live && is_manager((*match)->fresh))
            map_put(&finder.matches, (uintptr_t)(*match)->live, (*match)->fresh);
    for (size_t i = 0; i < program->units.count; i++) {
        const struct version_list *versions = &program->units.items[i]->versions;
        for (size_t j = 0; j < versions->count; j++) {
            const struct definition_list *definitions = &versions->items[j]->definitions;
            for (size_t k = 0; k < definitions->count; k++)
                if (is_manager(definitions->items[k]))
                    add_manager(&finder, definitions->items[k], all);
        }
    }
    map_clear(&finder.classes);
    set_clear(&finder.indexed);
    map_clear(&finder.matches);
}
