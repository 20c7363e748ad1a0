#include "binary/dwarf/type_units.h"

#include "base/memory.h"

#include <dwarf.h>

enum {
    NESTING_LIMIT = 256
};

bool die_is_in_type_unit(Dwarf_Die *die) {
    Dwarf_Die unit;
    return dwarf_diecu(die, &unit, NULL, NULL) && dwarf_tag(&unit) == DW_TAG_type_unit;
}

static bool has_type_units(Dwarf *dwarf) {
    uint8_t kind;
    for (Dwarf_CU *cursor = NULL; dwarf_get_units(dwarf, cursor, &cursor, NULL, &kind, NULL, NULL) == 0;)
        if (kind == DW_UT_type || kind == DW_UT_split_type)
            return true;
    return false;
}

static void follow(Dwarf_Die *die, unsigned name, struct number_set *seen, struct die_pointer_list *found) {
    Dwarf_Attribute attribute;
    Dwarf_Die type, unit;
    if (!dwarf_attr(die, name, &attribute) || dwarf_whatform(&attribute) != DW_FORM_ref_sig8 ||
        !dwarf_formref_die(&attribute, &type) || !dwarf_diecu(&type, &unit, NULL, NULL) ||
        set_contains(seen, (uintptr_t)unit.addr))
        return;
    set_add(seen, (uintptr_t)unit.addr);
    list_push(found, memory_copy(&unit, sizeof unit));
}

static void search(Dwarf_Die *parent, int depth, struct number_set *seen, struct die_pointer_list *found) {
    Dwarf_Die die;
    for (int end = depth > NESTING_LIMIT || dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        follow(&die, DW_AT_type, seen, found);
        follow(&die, DW_AT_signature, seen, found);
        search(&die, depth + 1, seen, found);
    }
}

void type_units_find(Dwarf_Die *unit, struct seen_type_units *seen, struct die_pointer_list *found) {
    Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
    if (!set_contains(&seen->images, (uintptr_t)dwarf) && has_type_units(dwarf))
        set_add(&seen->images_with_type_units, (uintptr_t)dwarf);
    set_add(&seen->images, (uintptr_t)dwarf);
    if (!set_contains(&seen->images_with_type_units, (uintptr_t)dwarf))
        return;
    search(unit, 0, &seen->units, found);
    for (size_t i = 0; i < found->count; i++)
        search(found->items[i], 0, &seen->units, found);
}

void seen_type_units_deinit(struct seen_type_units *seen) {
    set_clear(&seen->units);
    set_clear(&seen->images);
    set_clear(&seen->images_with_type_units);
}
