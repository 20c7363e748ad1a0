/* Keeps the statics of a C++ function whose parameters change. The symbol of such a static spells out the function's
 * parameters, so after the edit it would look like a new variable. */
#pragma once

#include "patch/code/plan.h"

/* Returns the live variable that `fresh` stands for, or null. `by_key` is the one with the same key, or null. */
struct identity *renamed_statics_choose(struct program *program, const struct planned_unit *unit,
                                        const struct definition *fresh, struct identity *by_key);
