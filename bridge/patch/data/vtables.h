/* Tells the runtime which words are vptrs, of which class, and what they become. A vptr gives away the real class of an
 * object, and must lead to the new vtable afterwards. */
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

/* Finds the game's vtables, and the conversions of their classes. */
void vtables_init(struct vtables *vtables, struct conversions *conversions);
/* Fills in `rows`, and adds the writes that update the vtables which stay in place. The runtime looks for stale code in
 * the same table, so that gets rows too. The plan's definitions must have their addresses. Returns false, with an
 * error, to refuse. */
bool vtables_locate(struct vtables *vtables, const struct stale_code_list *stale_code,
                    const struct target_memory *memory, struct commit *commit, struct diagnostic_list *diagnostics);
void vtables_deinit(struct vtables *vtables);
