/* Keeps a C++ variable constructed once and destroyed once while its class changes. */
#pragma once

#include "binary/target_memory.h"
#include "patch/commit.h"
#include "patch/data/roots.h"

/* Once the roots are located: notes those that are not constructed yet, and adds the writes that guards and exit
 * handlers need. Returns false, with an error, to refuse. */
bool lifetimes_carry_over(struct roots *roots, const struct target_memory *memory, struct commit *commit,
                          struct diagnostic_list *diagnostics);
