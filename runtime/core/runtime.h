/* What the runtime's core offers to its other parts, crash/ and data/, and what it asks of them. */
#pragma once

#include "wire/wire.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

#define RUNTIME_EXPORT __attribute__((visibility("default")))

/* Stops other threads for a reload. lldb passes real-time signals on without stopping. */
#define RUNTIME_PAUSE_SIGNAL (SIGRTMAX - 3)

/* ---- Offered. All are safe in a signal handler. ---- */

bool channel_is_connected(void);
/* Sends one message made of `count` parts (at most 7). False if there is no bridge. */
bool channel_send(uint32_t kind, const struct iovec *parts, int count);

/* That of the runtime's own thread; 0 if there is none. */
uint64_t service_thread_pointer(void);

/* Describes the calling thread from the context that a signal handler was given. */
void thread_describe(struct wire_thread *thread, ucontext_t *context);

/* Makes a list of struct wire_write, all or none, whatever the pages' protection. Returns 0 or an errno. */
int patch_apply(const void *writes, size_t size);

/* The game has recovered from a crash: its graft_after_crash() callbacks run at the next safe point. */
void safe_point_note_crash(void);

/* Is a safe point for a thread that waits in the runtime. */
int safe_point_visit(void);
/* The same, and takes the pause that a code trap was set for. */
void safe_point_visit_trap(void);
/* Whether the bridge is waiting for a safe point. */
bool safe_point_is_wanted(void);
/* Runs a function while the other threads stand still. False if a pause is under way, or a thread won't stop. */
bool safe_point_run_alone(void (*function)(void));

/* Whether the first and the last eight of these bytes are mapped. */
bool libc_can_read(uint64_t address, size_t size);

/* Waits while *word is `value`, at most `ms`. False on a time-out. */
bool wait_while(_Atomic uint32_t *word, uint32_t value, int ms);
void wake_all(_Atomic uint32_t *word);

/* ---- Asked of crash/ ---- */

/* Once, before main(). crash/ wraps pthread_create() and sigaction() itself, as far as it needs to. */
void crash_init(void);
uint64_t crash_state(void);
/* On the service thread: a message of a kind from WIRE_CRASH_FIRST to WIRE_CRASH_LAST. */
void crash_receive(uint32_t kind, const void *body, size_t size);
void crash_bridge_lost(void);
/* How often a thread has begun to ask for a verdict on a crash, and how often one has finished. */
uint32_t crash_count_begun(void);
uint32_t crash_count_settled(void);
/* Takes the faults out of a set that the game blocks: a blocked fault kills it outright. */
void crash_exempt_signals(sigset_t *set);
/* A reload is in, and the other threads are still paused: guards try their skipped calls again. */
void crash_reloaded(void);
/* Runs one of the game's reload callbacks so that a crash in it is reported and returns here, with false. */
bool crash_call_guarded(void (*function)(void *), void *argument);

/* ---- Asked of resume/ ---- */

uint64_t resume_state(void);
/* On the service thread. */
void resume_reserve(void);
/* Runs the new set-up code of the calling thread's activations, after a commit. */
void resume_set_up(void);
/* Whether a thread at `pc` is between two frames of one call, where it can't be paused. Safe in a signal handler. */
bool resume_is_in_transit(uint64_t pc);
/* These two need the other threads paused. The first returns whether any of the traps pauses. */
struct wire_code_trap;
bool code_traps_set(const struct wire_code_trap *traps, size_t count);
void code_traps_remove(void);
bool code_traps_are_set(void);
/* For crash/: what a thread is sent to with a verdict of WIRE_PARK. `parking_prepare` is safe in a signal handler. */
struct wire_verdict;
void parking_prepare(const struct wire_verdict *verdict);
extern const char parking_entry[];

/* ---- Asked of data/ ---- */

struct migration_report {
    const void *bytes; /* valid until the next migration */
    size_t size;
};

/* Runs a commit's migration on the safe point's thread, all or nothing, with the other threads paused anywhere but
 * inside the allocator. The plan is 8-aligned. Returns whether it was applied. */
bool migration_run(const void *plan, size_t size, struct migration_report *report);
/* After a migration that succeeded, once the new code is in: constructs the new members that need none of the game's.
 */
void migration_settle(void);
/* Constructs the other new members, while the other threads are held. */
void migration_construct(void);
/* On the same thread, after the others go on and before the game's callbacks: destroys the removed members, and frees
 * what the migration left. */
void migration_clean_up(void);
/* Whether the calling thread is inside malloc(), free() or their kin. Safe in a signal handler. A thread that is can't
 * be paused for a migration, nor recovered from a crash. */
bool allocator_is_busy(void);
/* Whether a block from malloc() is known to start there. */
bool allocator_has_block(uint64_t start);
/* If one of just this size does, it counts from now on as allocated by the code at `site`. */
void allocator_hand_over(uint64_t start, uint64_t size, uint64_t site);
