/* Carries edited initializers over to live variables: after `int speed = 5;` becomes `= 7`, the game's speed is 7. */
#pragma once

#include "patch/code/plan.h"

/* Fills plan->merges. Each match's `moves` must be settled. Warns of an edited initializer that would have to run. */
void plan_merge_initializers(struct plan *plan, struct diagnostic_list *diagnostics);
