/* g++ describes a constexpr variable in a namespace or a class by its value alone, even when it has storage that the
 * game may point at. The constant's symbol then has to be found by name. For a constant that is local to its unit, g++
 * gives no linkage name either, so this file mangles the names itself. */
#pragma once

#include "binary/elf/symbols.h"

DEFINE_MAP(constant_map, const char *, struct constant *);

/* Zeroed, it is ready for one unit. */
struct constants {
    struct constant_map by_symbol;
    bool read;
};

/* The declaration of the constant that a local symbol of `unit` holds, or null. */
Dwarf_Die *constants_find(struct constants *constants, Dwarf_Die *unit, const struct symbol *symbol);
void constants_deinit(struct constants *constants);
