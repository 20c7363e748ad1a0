/* Lists the functions that this edit or an earlier one has removed or renamed. Their code stays in the game, for the
 * pointers that lead to it. In C++ that includes a function whose parameters have changed, since its symbol has too. */
#pragma once

#include "patch/code/plan.h"

/* Those of one unit follow each other. With `thorough` it reads the debug info of every unit; without, it may also list
 * an inline function that another unit still has. The caller clears the list. */
struct definition_list removed_functions_list(const struct plan *plan, bool thorough);
