/* The callbacks that snippets have left behind. They are never compiled again, so one that depends on a layout stands
 * in the way of its change, for as long as the game holds its address. */
#pragma once

#include "data/roots.h"

/* Adds a struct old_code for each function of each snippet that has such a callback. */
void leftovers_find(struct roots *roots, struct list *all);
