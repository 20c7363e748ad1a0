/* g++ describes a constexpr variable in a namespace or a class by its value alone, even when it has storage that the
 * game may point at. Its symbol is then found by name. */
#pragma once

#include "program/program.h"

/* Whether a variable's DIE, which has no location, may be such a one. */
bool constant_may_have_storage(Dwarf_Die *variable);
/* Whether a symbol that is local to the variable's unit is that storage. */
bool constant_is_stored_in(Dwarf_Die *variable, const struct symbol *symbol);
