/* Keeps the game running after a crash.
 *
 * The runtime's signal handler reports the crash and waits (wire/crash.h). The bridge unwinds the thread's stack
 * (context.h), picks the frame in which the thread goes on (action.h), has the broken call skipped from then on
 * (skipped_calls.h), and reports a diagnostic. Its reply to the runtime, the verdict, names that frame. The next
 * reload brings all skipped calls back. */
#pragma once

#include "binary/program/program.h"
#include "game/game.h"

struct skipped_call {
    unsigned id;
    char *function;
    struct location location; /* of the crash */
    struct live_unit *unit;   /* the unit of that location; may be null */
    uint64_t object;          /* the guard's argument, if only that one is skipped */
    bool all_objects;
    char *reason; /* such as "Division by zero" */
};
DEFINE_LIST(skipped_call_list, struct skipped_call *);

struct recovery_hooks {
    void *user;
    /* Whether a file is the user's own. */
    bool (*owns)(void *user, const char *file);
    /* Reports a new crash. If `recovered`, the game goes on, and `waits` says that the thread only waits for the fix.
     * Otherwise the game is about to die. */
    void (*crashed)(void *user, const struct diagnostic_list *diagnostics, bool recovered, bool waits);
};

struct commit;
struct recovery;
struct stack;

/* Without `unguarded`, only crashes inside graft_guard() are recovered from. */
struct recovery *recovery_create(struct program *program, struct game *game, bool unguarded,
                                 struct recovery_hooks hooks);
void recovery_destroy(struct recovery *recovery);

/* Brings back the calls that an earlier bridge was skipping. One that is still broken just crashes again. */
void recovery_take_over(struct recovery *recovery);

/* Takes a message of a kind from WIRE_CRASH_FIRST to WIRE_CRASH_LAST, and answers it. */
void recovery_receive(struct recovery *recovery, uint32_t kind, const void *body, size_t size);

/* For a thread that a debugger holds at a fault: one or two sentences that say what Continue will do. */
char *recovery_predict(struct recovery *recovery, const struct wire_thread *thread, int signal);
/* For a thread that a debugger has paused: makes it leave its call as a crash would, once it goes on. Returns whether
 * it can, and says in *message what will be skipped or why not. */
bool recovery_abandon(struct recovery *recovery, const struct wire_thread *thread, char **message);
/* Abandons the snippet or callback that a running thread is in, if it is in one. */
void recovery_stop_callback(struct recovery *recovery, int thread);
/* Drops these crashes from the diagnostics, unless a call is skipped for them. */
void recovery_forget(struct recovery *recovery, const struct diagnostic_list *diagnostics);

/* Whether a loop has crashed, and waits for the next commit. */
bool recovery_is_parked(const struct recovery *recovery);
/* For a parked thread: an instruction in its loop that leads to the safe point, or 0. */
uint64_t recovery_safe_point_site(const struct recovery *recovery, int thread);

/* Valid until the next call that changes the recovery. */
const struct skipped_call_list *recovery_skipped(const struct recovery *recovery);
/* The crashes that have not been fixed yet. */
const struct diagnostic_list *recovery_diagnostics(const struct recovery *recovery);
/* Tries one skipped call again, or all for id 0. False if there is no such id. */
bool recovery_retry(struct recovery *recovery, unsigned id);

/* The game is paused for a reload, and this thread stands at the safe point: none of its functions may be skipped. */
void recovery_note_safe_point(struct recovery *recovery, const struct stack *stack);
/* A reload is being committed: adds, ahead of the reload's own writes, those that bring all skipped functions back. */
void recovery_prepare_reload(struct recovery *recovery, struct commit *commit);
/* The reload of these units went in, so nothing is skipped any more. */
void recovery_reloaded(struct recovery *recovery, const struct live_unit_list *units);
/* An image is about to be dropped from the program. */
void recovery_forget_image(struct recovery *recovery, const struct image *image);
