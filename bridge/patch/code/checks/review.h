/* The checks of a plan that hold wherever the game's threads are. A unit that fails one gets `caused_error`. */
#pragma once

#include "patch/code/plan.h"

/* Adds an error for each change that can't be applied, and the units' warnings. Also notes which signatures change and
 * which externals are removed. Returns false after an error. *is_build_error says whether the game's own build would
 * fail too. */
bool plan_review(struct plan *plan, bool *is_build_error, struct diagnostic_list *diagnostics);
