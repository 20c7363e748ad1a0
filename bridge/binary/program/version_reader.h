/* Reads which functions and variables one compile of a unit defines, from its debug info and its symbols. */
#pragma once

#include "binary/program/version.h"

/* Fills in the version's `definitions` and `split_variable`. */
void version_read(struct version *version);
/* Whether the symbol is a function that a C++ compiler makes to construct a unit's globals. Those are no definitions.
 */
bool symbol_is_startup(const struct symbol *symbol);
