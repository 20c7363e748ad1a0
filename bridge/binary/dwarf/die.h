/* Reads the attributes of a DIE, which is DWARF's name for one entry of debug info: a unit, function, variable or type.
 */
#pragma once

#include "base/list.h"

#include <elfutils/libdw.h>

DEFINE_LIST(die_list, Dwarf_Die);

/* These two also look in the declaration that the DIE completes. An absent attribute is null or false. */
const char *die_string(Dwarf_Die *die, unsigned name);
bool die_has_flag(Dwarf_Die *die, unsigned name);
/* A constant that the DIE itself has, or `otherwise`. */
uint64_t die_number(Dwarf_Die *die, unsigned name, uint64_t otherwise);
