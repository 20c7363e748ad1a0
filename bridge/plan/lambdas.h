/* Gives a new object's lambdas the numbers that they have in the game. */
#pragma once

#include "plan/plan.h"

/* Needs the unit's object and versions. If a symbol has to change, returns true and a renamed copy of the object's
 * file. Adds to the unit's warnings. */
bool lambdas_renumber(const struct plan *plan, struct planned_unit *unit, struct buffer *renamed);
