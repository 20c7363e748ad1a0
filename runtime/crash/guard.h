/* Guards: calls that a crash returns from, with false. All of this is safe in a signal handler. */
#pragma once

#include "wire/crash.h"

#include <stdbool.h>

/* The bridge reads and writes this through wire_hello.crash_state. */
extern struct wire_crash_state shared_crash_state;
/* The address of the thread's innermost struct wire_guard, unchecked; 0 if there is none. */
extern _Thread_local uint64_t guard_chain;

/* Calls one of the game's callbacks under a guard. A crash in it is reported, and makes this return false. Defined in
 * guard_frame_x86_64.S. */
bool guard_call_callback(void (*function)(void *), void *argument);
/* Where a thread goes on to make a guard return false. Its stack pointer must be at the guard's struct wire_guard. */
extern const char guard_failed[];

/* The thread's innermost guard whose frame lies above `stack_pointer`, or null. */
const struct wire_guard *guard_innermost(uint64_t stack_pointer);
/* Call it before the thread drops its frames below `stack_pointer`. */
void guard_forget_below(uint64_t stack_pointer);
/* Makes graft_guard() skip this guard's call from now on. Only one thread at a time may call it. */
void guard_skip(const struct wire_guard *guard);
/* After a reload, with the other threads still paused: lets graft_guard() try the skipped calls again. */
void guard_clear_skips(void);
