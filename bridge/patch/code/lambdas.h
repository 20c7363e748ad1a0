/* Gives a new object's lambdas the numbers that they have in the game. */
#pragma once

#include "patch/code/plan.h"

/* Needs the unit's object and versions. If a symbol has to change, returns true and a renamed copy of the object's
 * file. Adds to the unit's warnings. */
bool lambdas_renumber(const struct plan *plan, struct planned_unit *unit, struct buffer *renamed);
/* Whether giving the file this text would call for the front end, to tell the unit's running lambdas apart. */
bool lambdas_are_in_edit(const struct plan *plan, struct live_unit *unit, const char *file, const char *text);
