/* Gives a new object's lambdas the numbers that they have in the game. */
#pragma once

#include "patch/code/plan.h"

/* The unit needs its object and its versions, but no matches yet. If a symbol has to change, returns true and puts a
 * renamed copy of the object's file in `renamed`. Adds to the unit's warnings. */
bool lambdas_renumber(const struct plan *plan, struct planned_unit *unit, struct buffer *renamed);
/* Whether saving the file with this text would take the front end to tell the unit's running lambdas apart. */
bool lambdas_are_in_edit(const struct plan *plan, struct live_unit *unit, const char *file, const char *text);
