/* Reads one new object, and matches its functions and variables with those in the game. plan.h has the struct. */
#pragma once

#include "patch/code/plan.h"

/* Takes over `contents`. Returns null with the reason in *error. */
struct planned_unit *planned_unit_create(const struct plan *plan, struct live_unit *unit, const char *path,
                                         struct buffer *contents, const char **error);
/* Accepts null. */
void planned_unit_destroy(struct planned_unit *self);
/* Destroys the match of an external definition, so that the unit's own uses of it count as uses of an undefined name.
 */
void planned_unit_drop(struct planned_unit *unit, struct match *match);
/* The match with the same key as a definition of another version, or null. */
struct match *planned_unit_find(const struct planned_unit *unit, const struct definition *definition);
