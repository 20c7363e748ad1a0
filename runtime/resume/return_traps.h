/* Return traps, which take a call out of its old code when its callee returns. wire/resume.h describes the
 * mechanism. */
#pragma once

#include "wire/resume.h"

#include <stdbool.h>

/* The bridge reads and writes this through wire_hello.resume_state. */
extern struct wire_resume_state shared_resume_state;

/* Maps the storage for activations and new locals, unless it is there already. */
void resume_reserve_storage(void);
/* Whether a thread at `pc` is on its way from an old frame to a continuation, where it can't be paused. Safe in a
 * signal handler. */
bool resume_is_in_transit(uint64_t pc);

/* The trap whose code is at this address, or null. */
struct wire_return_trap *return_trap_at(uint64_t address);
/* Enters the continuation of a trap that has an activation. If the new set-up crashes, waits for a fix first. */
_Noreturn void return_trap_take(struct wire_return_trap *trap, uint64_t *registers);
/* Runs the new set-up code that is due in the calling thread's activations. */
void return_traps_run_set_ups(void);
