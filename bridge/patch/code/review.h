/* The checks that a plan must pass before it is bound. Errors blame the units that cause them. */
#pragma once

#include "patch/code/plan.h"

/* Refuses what can't be applied whatever the game is doing, and notes which signatures change. Returns false after an
 * error; *fails says whether the real build would fail too. */
bool plan_review(struct plan *plan, bool *fails, struct diagnostic_list *diagnostics);

/* Adds, as struct live_unit, the units outside the plan that refer to a variable that moves, or to something that is
 * removed. They have to join it. Returns false, with an error, if code that can't be compiled is in the way. */
bool plan_find_dependents(struct plan *plan, struct live_unit_list *units, struct diagnostic_list *diagnostics);
