/* What the files behind setup.h share:
 *
 *     setup.c             judges each item, and schedules it or warns of it
 *     setup_objections.c  why an item can't run now
 *     setup_removed.c     the items and locals that the new text no longer has
 *     setup_items.c, setup_calls.c and setup_order.c list the items, pair them, and tell what they depend on */
#pragma once

#include "patch/frames/setup.h"
#include "patch/frames/setup_items.h"

struct planner {
    const struct setup_request *request;
    struct setup *setup;
    const struct syntax *syntax; /* the new */
    struct setup_items old, new;
    const uint64_t *old_names, *new_names;
    int32_t pass; /* the loop whose pass is under way, or NONE */
};

static inline bool has_key(const struct number_set *set, const struct setup_item *item) {
    return set_contains(set, setup_item_key(item));
}

static inline void put_key(struct number_set *set, const struct setup_item *item, bool is_member) {
    if (is_member)
        set_add(set, setup_item_key(item));
    else
        set_remove(set, setup_item_key(item));
}

/* Returns a clause that says why it can't, or null. A store that is made again must find what it reads unchanged. */
char *setup_find_objection(const struct planner *planner, const struct setup_item *item, bool is_repeat);

/* Ahead of the pairing of items, for all locals; and after it, for each old item. */
void setup_note_orphans(struct planner *planner);
void setup_note_removed(struct planner *planner, const struct setup_item *old);
