/* Shows, in a unit's startup code, which parts construct the new globals. */
#pragma once

#include "plan/globals.h"

/* Marks are numbered after this. With a dot in its name, a symbol is no definition of the unit's. */
#define MARK_FUNCTION "graft.mark."

/* Returns the preprocessed text with a mark before and after each run of definitions that is not to run. `wanted` and
 * `unwanted` hold struct global. Returns null, and one of `wanted` in *obstacle, if it can't be set apart. */
char *marks_insert(const char *text, const struct list *wanted, const struct list *unwanted,
                   const struct global **obstacle);
