/* What the files of crash/ share. All of it is safe in a signal handler, unless it says otherwise. */
#pragma once

#include "core/libc_functions.h"
#include "core/runtime.h"
#include "wire/crash.h"

/* AddressSanitizer's; null in a game that has none. */
void __asan_unpoison_memory_region(const volatile void *start, size_t size) __attribute__((weak));

/* ---- entry_x86_64.S ---- */

bool guard_call(void (*function)(void *), void *object, bool is_callback);
extern const char guard_return[], guard_failed[], guard_end[], skip_stubs[];

/* ---- guard.c ---- */

/* The address of the thread's innermost struct wire_guard, unchecked; 0 if none. */
extern _Thread_local uint64_t guard_chain;

/* Null if the thread is in no guard whose frame lies above `stack_pointer`. */
const struct wire_guard *guard_innermost(uint64_t stack_pointer);
/* The thread is about to drop the frames below `stack_pointer`. */
void guard_forget_below(uint64_t stack_pointer);
/* Skips the guard's call from now on. One thread at a time. */
void guard_skip(const struct wire_guard *guard);

/* ---- verdict.c ---- */

/* Returns whether `context` now leads on from the crash. */
bool verdict_settle(int signal, const siginfo_t *info, ucontext_t *context);

/* ---- exception.c ---- */

/* Fills in the crash's exception, if there is one. This calls the game's what(). */
void exception_describe(struct wire_crash *crash);
void exception_end(void);
/* Lets the statics that a verdict leaves half constructed be constructed again. */
void exception_reset_statics(const struct wire_verdict *verdict);

/* ---- resume_x86_64.c ---- */

/* Makes `context` go on where a verdict of WIRE_LEAVE_GUARD, WIRE_RETURN or WIRE_PARK says. */
void resume(ucontext_t *context, const struct wire_verdict *verdict);

/* ---- thread_start.c ---- */

/* Gives the main thread what pthread_create() gives the others. Not for a signal handler. */
void thread_start_init(void);

/* ---- mutexes.c ---- */

/* Unlocks what the calling thread has locked in the frames that a verdict drops. */
void mutexes_release(const struct wire_verdict *verdict);

/* ---- libc.c ---- */

/* Lets go of what libc holds for the frames between two stack pointers, the innermost of which stands at `pc`. */
void libc_release(uint64_t pc, uint64_t from, uint64_t to);
/* Not for a signal handler. */
void libc_init(void);
