/* Tells the runtime which words are vptrs, of which class, and what they become. */
#pragma once

#include "binary/target_memory.h"
#include "patch/commit.h"
#include "patch/data/conversions.h"
#include "patch/data/stale_code.h"

DEFINE_LIST(vtable_list, struct vtable *);
DEFINE_LIST(wire_vptr_list, struct wire_vptr);

struct vtables {
    struct conversions *conversions;
    bool any_moves;
    struct wire_vptr_list rows; /* at the latest pause */

    struct vtable_list all; /* private */
};

/* Finds the game's vtables, and pairs their classes. */
void vtables_init(struct vtables *vtables, struct conversions *conversions);
/* Fills `rows`, with one for each struct stale_code too, and brings the tables that stay in place up to date. The
 * plan's definitions must have their addresses. Returns false, with an error, to refuse. */
bool vtables_locate(struct vtables *vtables, const struct stale_code_list *stale_code,
                    const struct target_memory *memory, struct commit *commit, struct diagnostic_list *diagnostics);
void vtables_deinit(struct vtables *vtables);
