/* Breaks the set-up of a call into items, the smallest things that an edit can change one by one. Each field or element
 * that a statement stores is an item, and so is each other statement that has an effect. */
#pragma once

#include "base/map.h"
#include "patch/frames/route.h"

struct setup_item {
    int32_t statement;
    int32_t top;               /* the statement of the route that it is, or lies in */
    int32_t loop;              /* the innermost loop around the resume point that repeats it, or NONE */
    const struct store *store; /* null for an effect */
    struct access target;      /* of the store */
    struct span span;
    bool has_effects;
    bool is_scheduled;
    bool sets_removed_local; /* it initializes a local that the new text doesn't keep */
    bool is_final;           /* no later store overwrites it */
    uint64_t place;          /* a hash of the object that it stores in, and of the counting loops around it */
    uint64_t path;           /* a hash of `place`, and of the field or element */
    uint64_t text;           /* a hash of its syntax */
    uint64_t value;          /* a hash of `text`, and of the constants that it reads from locals */
    uint64_t callee;         /* a hash of the name of the first function that it calls, or 0 */

    const struct setup_item *partner; /* in the other text */
};
DEFINE_LIST(setup_item_list, struct setup_item);

/* One of the two texts. */
struct setup_side {
    const struct route *route;
    /* A hash for each variable: see struct setup_edit. */
    const uint64_t *names;
    /* The value of a parameter that is an int. False if it can't be read. */
    bool (*read_parameter)(const struct setup_side *side, int32_t variable, int64_t *value);
    const void *user;
};

struct setup_items {
    const struct syntax *syntax;
    struct setup_item *items;
    size_t count;
};

void setup_items_init(struct setup_items *items, const struct setup_side *side);
void setup_items_deinit(struct setup_items *items);

bool setup_item_has_use(const struct setup_items *items, const struct setup_item *item, const struct use *use);
bool setup_item_has_effect(const struct setup_items *items, const struct setup_item *item, const struct effect *effect);
/* Identifies the item from one edit to the next. */
uint64_t setup_item_key(const struct setup_item *item);

static inline bool setup_item_is_in(const struct number_set *keys, const struct setup_item *item) {
    return set_contains(keys, setup_item_key(item));
}
