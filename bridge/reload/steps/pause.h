/* Turns the game's message that it has paused into a snapshot for the planner, by unwinding every stack. */
#pragma once

#include "patch/snapshot.h"
#include "reload/parts/context.h"

/* It borrows the message. */
struct snapshot snapshot_take(const struct reload_context *context, const struct wire_paused *pause,
                              const struct wire_thread *threads);
void snapshot_deinit(struct snapshot *snapshot);
