/* A function that an edit has removed or renamed lives on for the pointers that the game has stored. It is never
 * compiled again, so it keeps the layouts and the addresses that it knew. In C++, one whose parameters change has a new
 * name too. */
#pragma once

#include "patch/data/old_code.h"
#include "patch/data/roots.h"

/* Whether one that may be stored would be called with new arguments, or would call another function with the old. */
bool orphans_have_stale_call(const struct plan *plan);
/* Adds a struct old_code for each that the edit would outdate, and notes in `roots` the slots of variables in which a
 * new initializer replaces it. */
void orphans_find(struct roots *roots, struct old_code_list *all);
