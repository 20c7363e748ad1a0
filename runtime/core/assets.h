/* The files that the game watches with graft_watch(). wire/asset.h describes the messages. */
#pragma once

#include "core/channel.h"

#include <stddef.h>
#include <stdint.h>

/* Tells a new bridge of all watches. */
void assets_announce(void);
/* On the service thread: takes over an ASSET_BATCH, for the safe point to run. */
void assets_take(struct message *batch);
/* At the safe point: runs the callbacks of the waiting batches. `committed` is the serial of the pause whose commit has
 * just been applied, or 0. */
void assets_run(uint32_t committed);
/* Drops the watches whose function was in a library that has been unloaded. */
void assets_drop_unloaded(void);
/* Drops the watches whose function is at one of these addresses. */
void assets_drop(const uint64_t *addresses, size_t count);
