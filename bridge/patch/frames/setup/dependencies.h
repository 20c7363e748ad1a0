/* A statement that runs at a reload runs after all of the set-up, wherever it stands in the text. These functions tell
 * from what it reads and writes whether that matters. */
#pragma once

#include "patch/frames/setup/items.h"

/* Whether two accesses of one text may mean the same bytes. */
bool access_overlaps(const struct access *a, const struct access *b);
/* What a store sets. Its root is 0 and its variable NONE if that is unknown. */
struct access access_of_store(const struct syntax *syntax, const struct store *store);

/* Whether the store sets whole bytes of a local to a constant, so that the bridge can write them itself. Accepts
 * null. */
bool store_is_whole_bytes(const struct store *store);
/* Whether running the statement again would do more than to give its target the edited value: as `x = x + 1` would, or
 * `*next = 1` once `next` has moved on. */
bool store_depends_on_time(const struct syntax *syntax, const struct store *store);
/* Whether the item makes no call, and only fills one table with values that don't come from it. */
bool setup_item_only_fills(const struct route *route, const struct setup_item *item);
/* Whether the item makes a call that sets something which a loop indexes, and so may decide its size. */
bool setup_item_sizes_array(const struct route *route, const struct setup_item *item);
