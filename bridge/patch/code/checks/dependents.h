/* Finds the units that an edit doesn't touch, but that have to be reloaded with it. */
#pragma once

#include "patch/code/plan.h"

/* Adds the units outside the plan that refer to a variable that moves, or to an external that is removed. Returns
 * false, with an error, if code that Graft can't compile refers to a variable that moves. */
bool plan_find_dependents(struct plan *plan, struct live_unit_list *units, struct diagnostic_list *diagnostics);
