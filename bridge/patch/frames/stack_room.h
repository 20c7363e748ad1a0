/* A continuation's frame lies below the old one, and is as large, so a function with a large array needs the room
 * twice. */
#pragma once

#include "game/game.h"

/* Whether a frame of that size fits below `address`, with room left for its callees. The main thread's stack grows on
 * demand, so there its limit is raised as far as it takes. */
bool stack_room_make(struct game *game, uint64_t address, uint64_t size);
