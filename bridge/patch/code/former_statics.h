/* The symbol of a static inside a C++ function spells out the function's parameters, so it changes with them. */
#pragma once

#include "patch/code/plan.h"

/* Given the live identity that has a definition's key, or null, returns the one that the definition continues. */
struct identity *former_statics_choose(struct program *program, const struct planned_unit *unit,
                                       const struct definition *fresh, struct identity *by_key);
