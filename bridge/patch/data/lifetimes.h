/* Makes sure that a C++ variable is constructed once and destroyed once, though an edit changes its class. */
#pragma once

#include "binary/target_memory.h"
#include "patch/commit.h"
#include "patch/data/roots.h"

/* Call it after roots_locate(). Marks the roots that are not constructed yet, and adds the writes that guard variables
 * and exit handlers need. Returns false, with an error, to refuse. */
bool lifetimes_carry_over(struct roots *roots, const struct target_memory *memory, struct commit *commit,
                          struct diagnostic_list *diagnostics);
