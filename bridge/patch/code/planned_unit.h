/* One object, read and matched with the live program. */
#pragma once

#include "patch/code/plan.h"

/* What the twin has shown of one of the build's functions, to be remembered if the plan is applied. */
struct compared {
    struct definition *built;
    const struct definition *fresh;
    bool same;
};

/* Takes over `contents`. Returns null with the reason in *error. */
struct planned_unit *planned_unit_create(const struct plan *plan, struct live_unit *unit, const char *path,
                                         struct buffer *contents, const char **error);
void planned_unit_destroy(struct planned_unit *self);
/* Forgets an external definition, so that the unit's own uses of it count as uses of an undefined name. */
void planned_unit_drop(struct planned_unit *unit, struct match *match);
/* The match with the same key as a definition of another version, or null. */
struct match *planned_unit_find(const struct planned_unit *unit, const struct definition *definition);
