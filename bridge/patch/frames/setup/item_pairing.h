/* Tells a call that is new in the set-up from one that has been made, and has been edited, moved or wrapped since. */
#pragma once

#include "patch/frames/setup/items.h"

/* Sets `partner` on both sides. `variables` are the partners of the new text's variables. */
void setup_pair_items(struct setup_items *old, struct setup_items *new, const int32_t *variables);
/* For a new item without a partner: whether it does again what an old one without a partner has done. With the names of
 * both sides' variables, that includes giving one of them a value. */
bool setup_replaces_call(const struct setup_items *old, const struct setup_items *new, const struct setup_item *item,
                         const uint64_t *old_names, const uint64_t *new_names);
/* The reverse: whether a new item does again what this old one has done. */
bool setup_is_replaced(const struct setup_items *old, const struct setup_items *new, const struct setup_item *item);
/* Whether one of the items, which has no partner, reads like this one of the other text. */
bool setup_has_same_text(const struct setup_items *items, const struct setup_item *item);
/* The initializer of a removed local that calls the same function as this one of a new local; or null. */
const struct setup_item *setup_find_similar_call(const struct setup_items *old, const struct setup_item *item);
/* Whether it repeats a call that drives the loop at the point, as a menu with a loop of its own does. */
bool setup_item_has_game_loop(const struct setup_items *items, const struct setup_item *item, struct point point);
