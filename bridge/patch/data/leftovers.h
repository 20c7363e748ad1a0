/* The callbacks that snippets have left behind. They are never compiled again, so one that depends on a layout or a
 * signature stands in the way of its change, for as long as the game holds its address. */
#pragma once

#include "patch/data/old_code.h"
#include "patch/data/roots.h"

/* Whether a callback calls a function whose parameters or result the plan changes. Only a migration's search of the
 * game can tell whether it is still held. */
bool leftovers_have_stale_call(const struct plan *plan);
/* Adds a struct old_code for each function of each snippet that has such a callback. */
void leftovers_find(struct roots *roots, struct old_code_list *all);
