/* g++ describes a constexpr variable in a namespace or a class by its value alone, even when it has storage that the
 * game may point at. Its symbol is then found by name. One that is local to its unit has no linkage name either. */
#pragma once

#include "binary/program/program.h"

DEFINE_MAP(constant_map, const char *, struct constant *);

/* Zeroed, it is ready for one unit. */
struct constants {
    struct constant_map by_symbol;
    bool read;
};

/* The declaration of the constant that a local symbol of `unit` holds, or null. */
Dwarf_Die *constants_find(struct constants *constants, Dwarf_Die *unit, const struct symbol *symbol);
void constants_deinit(struct constants *constants);
