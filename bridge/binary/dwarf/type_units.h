/* With -fdebug-types-section, each struct and enum is in a unit of its own, which compile units share and refer to by
 * a signature. */
#pragma once

#include "base/list.h"
#include "base/map.h"

#include <elfutils/libdw.h>

DEFINE_LIST(die_pointer_list, Dwarf_Die *);

bool die_is_in_type_unit(Dwarf_Die *die);

/* What earlier searches have found, by the addresses of libdw's data. Zeroed at first. */
struct seen_type_units {
    struct number_set units;
    struct number_set images, images_with_type_units; /* a search reads every DIE, so it skips the other images */
};

void seen_type_units_deinit(struct seen_type_units *seen);

/* Lists, as Dwarf_Die copies to free, the type units that `unit` leads to and that are not in `seen` yet. */
void type_units_find(Dwarf_Die *unit, struct seen_type_units *seen, struct die_pointer_list *found);
