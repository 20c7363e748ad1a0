/* Makes room on a thread's stack for a continuation. Its frame lies below the old one and is as large, so a function
 * with a large array needs the room twice. */
#pragma once

#include "game/game.h"

/* Whether a frame of that size fits below `address`, with room left for its callees. The main thread's stack grows on
 * demand, so there its limit is raised as far as it takes. `game` is a struct game, so that this can be
 * the `make_stack_room` of a struct transfer_request. */
bool stack_room_make(void *game, uint64_t address, uint64_t size);
