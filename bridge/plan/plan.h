/* What a set of objects would do to the game: which of their definitions are live already, and which are new. */
#pragma once

#include "program/program.h"

struct match {
    struct definition *fresh; /* in the new object */
    struct identity *live;    /* null if it is new */
    /* A variable whose new copy becomes the canonical one, because it no longer fits its place or its layout differs.
     * Set before binding. All units that refer to it then join the plan. */
    bool moves;
};

struct planned_unit {
    struct live_unit *unit;
    struct version *before; /* null for a new file */
    struct version *after;
    struct list matches; /* of struct match, one for each definition of `after` */

    /* Private to plan/. */
    struct object *object;
    struct object_file *file;
};

struct plan {
    struct program *program;
    unsigned generation;
    struct list units;   /* of struct planned_unit */
    struct image *image; /* the generation, once it is loaded; then each `fresh` definition has its address */
};

/* Whether the code at `address` is what the plan's objects would run there too. True for units outside the plan. */
bool plan_keeps_code(const struct plan *plan, uint64_t address);
