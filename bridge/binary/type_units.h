/* With -fdebug-types-section, each struct and enum is in a unit of its own, which compile units share and refer to by
 * a signature. */
#pragma once

#include "base/list.h"
#include "base/map.h"

#include <elfutils/libdw.h>

bool die_is_in_type_unit(Dwarf_Die *die);
/* Lists, as Dwarf_Die copies to free, the type units that `unit` leads to and that are not in `seen` yet. */
void type_units_find(Dwarf_Die *unit, struct map *seen, struct list *found);
