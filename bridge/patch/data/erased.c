/* Beside the object, libstdc++ stores the address of a function that copies and destroys it: its manager. That is a
 * static member of a class template, whose argument is the object's type. */
#include "patch/data/erased.h"

#include "base/memory.h"

#include <dwarf.h>

struct finder {
    struct changes *changes;
    struct entry_by_number classes;      /* a manager's declaration -> the entry of its class */
    struct number_set indexed;           /* catalogs */
    struct definition_by_number matches; /* identity -> its new definition */
};

bool erased_is_lambda(const struct type *type) {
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

static struct type *class_of(struct finder *finder, struct catalogs *catalogs, struct definition *manager) {
    Dwarf_Die die = manager->die;
    Dwarf_Attribute attribute;
    index_classes(finder, catalogs_get(catalogs, &manager->version->die));
    dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &die);
    dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &die);
    struct catalog_entry *entry = map_get(&finder->classes, (uintptr_t)die.addr);
    return entry ? entry_type(entry) : NULL;
}

static bool read_manager(struct finder *finder, struct catalogs *catalogs, struct definition *manager,
                         struct erased *erased) {
    struct type *owner = class_of(finder, catalogs, manager);
    if (owner && type_is_named(owner, "_Function_handler<"))
        owner = owner->member_count ? owner->members[0].type : NULL;
    if (!owner || !owner->argument)
        return false;
    *erased = (struct erased){.type = owner->argument,
                              .pointer = {.kind = TYPE_POINTER, .size = 8, .alignment = 8, .target = owner->argument},
                              .definition = manager,
                              .is_in_any = type_is_named(owner, "_Manager_"),
                              .is_inside = type_is_named(owner, "_Manager_internal<")};
    if (erased->is_in_any)
        return true;
    Dwarf_Die constant;
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    bool is_known = type_declares(owner, "__stored_locally", &constant) &&
                    dwarf_formudata(dwarf_attr(&constant, DW_AT_const_value, &attribute), &value) == 0;
    erased->is_inside = value;
    return is_known;
}

static void add_manager(struct finder *finder, struct definition *manager, struct erased_list *all) {
    struct changes *changes = finder->changes;
    struct erased erased, successor;
    if (!manager->identity || manager->identity->current != manager ||
        !read_manager(finder, &changes->layouts->catalogs, manager, &erased))
        return;
    struct live_unit *unit = manager->version->unit;
    struct definition *fresh = map_get(&finder->matches, (uintptr_t)manager->identity);
    erased.manager = manager->identity->address;
    erased.is_outdated =
        !fresh && (plan_find(changes->plan, unit) || manager->version != program_version(changes->plan->program, unit));
    erased.changes_place =
        fresh && read_manager(finder, &changes->fresh, fresh, &successor) && successor.is_inside != erased.is_inside;
    list_push(all, memory_copy(&erased, sizeof erased));
}

static void index_matches(struct finder *finder) {
    const struct planned_unit_list *units = &finder->changes->plan->units;
    for (size_t i = 0; i < units->count; i++) {
        const struct match_list *matches = &units->items[i]->matches;
        for (size_t j = 0; j < matches->count; j++) {
            const struct match *match = matches->items[j];
            if (match->live && is_manager(match->fresh))
                map_put(&finder->matches, (uintptr_t)match->live, match->fresh);
        }
    }
}

void erased_find(struct changes *changes, struct erased_list *all) {
    struct finder finder = {.changes = changes};
    struct program *program = changes->plan->program;
    struct identity_list variables = {0};
    program_variables(program, &variables); /* reads every unit's definitions */
    list_clear(&variables);
    index_matches(&finder);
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
