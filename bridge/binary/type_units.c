#include "binary/type_units.h"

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

static void follow(Dwarf_Die *die, unsigned name, struct map *seen, struct list *found) {
    Dwarf_Attribute attribute;
    Dwarf_Die type, unit;
    if (!dwarf_attr(die, name, &attribute) || dwarf_whatform(&attribute) != DW_FORM_ref_sig8 ||
        !dwarf_formref_die(&attribute, &type) || !dwarf_diecu(&type, &unit, NULL, NULL) ||
        map_get_number(seen, (uintptr_t)unit.addr))
        return;
    map_put_number(seen, (uintptr_t)unit.addr, unit.addr);
    list_push(found, memory_copy(&unit, sizeof unit));
}

static void search(Dwarf_Die *parent, int depth, struct map *seen, struct list *found) {
    Dwarf_Die die;
    for (int end = depth > NESTING_LIMIT || dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        follow(&die, DW_AT_type, seen, found);
        follow(&die, DW_AT_signature, seen, found);
        search(&die, depth + 1, seen, found);
    }
}

void type_units_find(Dwarf_Die *unit, struct map *seen, struct list *found) {
    /* The search reads every DIE, so `seen` also remembers whether an image has any type units. */
    Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
    if (!map_get_number(seen, (uintptr_t)dwarf))
        map_put_number(seen, (uintptr_t)dwarf, has_type_units(dwarf) ? (void *)dwarf : (void *)seen);
    if (map_get_number(seen, (uintptr_t)dwarf) != dwarf)
        return;
    search(unit, 0, seen, found);
    for (size_t i = 0; i < found->count; i++)
        search(found->items[i], 0, seen, found);
}
