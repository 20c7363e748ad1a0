/* A crashed thread: what its signal handler has reported, its unwound stack, and what follows from the two. Every
 * decision about a crash is made from this. recovery.h gives the overview. */
#pragma once

#include "binary/stack.h"
#include "features/crash/recovery.h"
#include "wire/crash.h"

struct crash_context {
    struct program *program;
    struct game *game;
    const struct recovery_hooks *hooks;
    const struct number_set *safe_point_path; /* functions known to lead to the safe point */
    bool unguarded;                           /* recovery is also allowed outside graft_guard() */
    bool is_prediction; /* a debugger holds the thread, and `report` has only the signal and the registers */

    struct wire_crash report;
    struct wire_crash_state state; /* the runtime's guards and stubs */
    uint64_t resume_code[2];       /* the start and end of the runtime's code between the frames of a resumed call */
    struct stack stack;

    bool is_stack_overflow;
    /* After an overflow, the innermost and outermost frames of the recursion; otherwise, and without one, 0. */
    size_t recursion_first, recursion_last;
};

/* The caller has set the fields up to `report`, and this fills in the rest. The struct must not move afterwards. */
void crash_context_init(struct crash_context *crash);
void crash_context_deinit(struct crash_context *crash);

/* The symbol of the function that a frame is in, or "". */
const char *frame_symbol(const struct frame *frame);
bool crash_is_on_main_thread(const struct crash_context *crash);
/* Whether the crash is the abort that follows an uncaught C++ exception. */
bool crash_is_uncaught_exception(const struct crash_context *crash);
/* Whether one of the few innermost frames is in this function. */
bool crash_is_inside(const struct crash_context *crash, const char *symbol);
/* Whether the runtime has aborted because a running function's new set-up code has returned. */
bool crash_has_left_set_up(const struct crash_context *crash);
