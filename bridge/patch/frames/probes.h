/* Finds out whether a call returns by itself, as one that draws a frame does. Such a call can finish in its old code.
 * A probe is a return trap that only frees itself. */
#pragma once

#include "patch/frames/calls.h"

DEFINE_LIST(probe_list, struct probe);

/* For one reload. Zeroed, there are none. */
struct probes {
    struct probe_list all; /* private */
};

enum probe_result {
    PROBE_WAITING,
    PROBE_RETURNS, /* this call, or another of its function on its thread */
    PROBE_STAYS,
};

/* At each pause, before any is asked. */
void probes_update(struct probes *probes, const struct running_calls *calls);
/* Tells whether the call has returned since an earlier pause. If it has no probe yet, adds the writes that set one to
 * `writes`, which the caller must make before the game goes on. `now` is in milliseconds. */
enum probe_result probes_ask(struct probes *probes, struct running_calls *calls, const struct running_call *call,
                             const struct target_memory *memory, uint64_t now, struct commit *writes);
/* While the game runs: whether all that were waited for have returned. */
bool probes_have_returned(const struct probes *probes, const struct target_memory *memory);
/* The writes that take out all probes on the stacks, also those of a reload that was cut short. */
void probes_remove(const struct running_calls *calls, const struct stack *stacks, size_t stack_count,
                   struct commit *commit);
void probes_deinit(struct probes *probes);
