/* What a call has done on its route, as a list of the smallest things that an edit can change one by one: each part
 * that a statement stores, and each other statement that has an effect. */
#pragma once

#include "base/map.h"
#include "patch/frames/route.h"

struct setup_item {
    int32_t statement;
    int32_t top;               /* the route's statement that it is, or is a part of */
    int32_t loop;              /* the innermost around the point that repeats it, or NONE */
    const struct store *store; /* null for an effect */
    struct access target;      /* of the store */
    struct span span;
    bool has_effects;
    bool is_scheduled;
    bool sets_removed_local; /* it initializes a local that the new text doesn't keep */
    bool is_final;           /* no later store takes its place */
    uint64_t place;          /* a hash of the object that it stores in, and of the counting loops around it */
    uint64_t path;           /* of that, and of the part */
    uint64_t text;           /* of its syntax */
    uint64_t value;          /* of that, and of the constants that it reads from locals */
    uint64_t callee;         /* of its first call */

    const struct setup_item *partner; /* in the other text */
};
DEFINE_LIST(setup_item_list, struct setup_item);

struct setup_side {
    const struct route *route;
    /* What each variable is called in the new text. A variable that has no partner there has a name of its own. */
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
/* Stands for the item from one edit to the next. */
uint64_t setup_item_key(const struct setup_item *item);

static inline bool setup_item_is_in(const struct number_set *keys, const struct setup_item *item) {
    return set_contains(keys, setup_item_key(item));
}
