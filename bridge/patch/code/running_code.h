/* Tells whether a plan changes the code of a function that is running.
 *
 * A generation's code compares directly with a new object. The build's code does not, because it was compiled for
 * another code model. It is compared with a baseline object: the unit's new text, compiled with the build's own flags.
 * The result is remembered as a link from the build's copy of the function to the new generation's, so that later saves
 * need no baseline while the function stays as it is. */
#pragma once

#include "patch/code/plan.h"

enum sameness {
    CODE_SAME,
    CODE_DIFFERS,
    CODE_NEEDS_BASELINE /* it is the build's code, so there is no telling before plan_add_baseline() */
};

/* Compares the function that covers `address` with its new code. One of a unit outside the plan is the same. */
enum sameness plan_compare_code(const struct plan *plan, uint64_t address);
/* Whether plan_compare_code() gives CODE_SAME. */
bool plan_keeps_code(const struct plan *plan, uint64_t address);
/* Takes over the contents of the unit's baseline object. If that is empty or unusable, all code counts as different. */
void plan_add_baseline(struct plan *plan, struct planned_unit *unit, struct buffer *object);

/* For a plan that is adopted: stores the results of the comparisons in the build's definitions. Accepts null. */
void baseline_remember(const struct baseline *baseline);
/* Accepts null. */
void baseline_destroy(struct baseline *baseline);
