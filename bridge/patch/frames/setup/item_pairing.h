/* Pairs the items of the old set-up with those of the new. That tells a call that is new from one that has been made,
 * and has been edited, moved or wrapped in a function since. */
#pragma once

#include "patch/frames/setup/items.h"

/* Sets `partner` on both sides. `variables` are the partners of the new text's variables. */
void setup_pair_items(struct setup_items *old, struct setup_items *new, const int32_t *variables);
/* For a new item without a partner: whether it does again what an old item without a partner has done. Unless the names
 * are null, giving a value to the same variable counts as that too. */
bool setup_replaces_call(const struct setup_items *old, const struct setup_items *new, const struct setup_item *item,
                         const uint64_t *old_names, const uint64_t *new_names);
/* The reverse: whether a new item does again what this old one has done. */
bool setup_is_replaced(const struct setup_items *old, const struct setup_items *new, const struct setup_item *item);
/* Whether one of `items` has no partner, and the same text as `item`, which is from the other side. */
bool setup_has_same_text(const struct setup_items *items, const struct setup_item *item);
/* For the initializer of a new local: that of a removed local which calls the same function, or null. */
const struct setup_item *setup_find_similar_call(const struct setup_items *old, const struct setup_item *item);
/* Whether the item repeats a call that drives the loop at the point, as a menu with a loop of its own does. */
bool setup_item_has_game_loop(const struct setup_items *items, const struct setup_item *item, struct point point);
