/* Carries edited initializers over to live variables. */
#pragma once

#include "patch/code/plan.h"

/* Bytes of a variable's new initial value that replace the live ones. */
struct merge {
    const struct match *match;
    uint64_t offset, size;
    uint8_t mask; /* for a part of a bit-field: which bits of the one byte; otherwise 0 */
};

/* Fills plan->merges with struct merge. `moves` must be settled. */
void plan_merge_initializers(struct plan *plan, struct diagnostic_list *diagnostics);
