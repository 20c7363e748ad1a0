/* What a reload remembers, across its fresh starts, of changed texts and of the front end's answers. */
#pragma once

#include "plan/plan.h"

struct marking {
    struct map paths;          /* struct unit -> its object with marks */
    struct map texts;          /* struct unit -> its text with marks, or with other names */
    struct map overlays;       /* struct unit -> const struct overlay: the texts that its object was compiled from */
    struct list renamed;       /* of struct unit */
    struct list helped;        /* of struct unit: those that have been given helpers, or need none */
    struct planned_unit *unit; /* that is being compiled */
    struct compile *compile;
};

/* For struct plan_texts. */
const struct answer *marking_lambdas(void *reload, const struct live_unit *unit, unsigned generation);
