/* One pause of the game, from stopping its threads to the bridge's commit or its word to resume. */
#pragma once

#include "core/channel.h"
#include "wire/wire.h"

#include <stdbool.h>

/* Where the bridge wants the next pause, if not at the safe point. */
struct next_pause {
    uint64_t return_slot; /* the stack slot of a return address, or 0 */
    bool at_code_trap;
};

/* Pauses the game and does as the bridge says. `self` describes the calling thread, and is null on the service thread.
 * Returns whether a commit was applied. */
bool pause_run(uint32_t serial, enum wire_stop place, const struct wire_thread *self, struct next_pause *next);
/* Like threads_pause(), for a caller that has no use for the threads' registers. */
void pause_stop_others(int32_t *stuck);

/* On the service thread: takes over a PREPARE, COMMIT or RESUME, and hands it to the thread that is in pause_run(). */
void pause_deliver(struct message *message);
/* The bridge has gone: wakes the thread that waits for its answer. */
void pause_cancel(void);
/* How many commits have changed the game. */
uint32_t pause_commit_count(void);

/* Whether a commit has arrived that may yet fail. */
bool pause_is_committing(void);
