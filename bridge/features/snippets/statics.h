/* Finds the statics of its scope that a snippet uses but can't share with the game, because the compiler has left them
 * out of the game or stores them in another form. The snippet would silently read and write a copy of its own. */
#pragma once

#include "patch/code/plan.h"

/* Adds their definitions in the snippet's object. Statics that are defined in `file`, the snippet's own, don't
 * count. */
void statics_find_unshared(const struct planned_unit *unit, const char *file, struct definition_list *definitions);
