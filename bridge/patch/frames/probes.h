/* Finds out whether a call returns by itself, as one that draws a frame does. Such a call can finish in its old code,
 * and needs no continuation. A probe is a return trap (calls.h) that only notes the return. */
#pragma once

#include "patch/frames/calls.h"

DEFINE_LIST(probe_list, struct probe);

/* The probes of one reload. A zeroed one has none. */
struct probes {
    struct probe_list all; /* private */
};

enum probe_result {
    PROBE_WAITING,
    PROBE_RETURNS, /* this call, or another of its function on its thread */
    PROBE_STAYS,
};

/* Call it at each pause, before probes_ask(). */
void probes_update(struct probes *probes, const struct running_calls *calls);
/* Tells whether the call has returned since an earlier pause. If it has no probe yet, adds the writes that set one to
 * `writes`, which the caller must make before the game goes on. `now` is in milliseconds. */
enum probe_result probes_ask(struct probes *probes, struct running_calls *calls, const struct running_call *call,
                             const struct target_memory *memory, uint64_t now, struct commit *writes);
/* Whether all the calls that are still waited for have returned. The game may be running. */
bool probes_have_returned(const struct probes *probes, const struct target_memory *memory);
/* Adds the writes that take out all probes on the stacks, also those of a reload that was cut short. */
void probes_remove(const struct running_calls *calls, const struct stack *stacks, size_t stack_count,
                   struct commit *commit);
void probes_deinit(struct probes *probes);
