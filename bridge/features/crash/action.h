/* Chooses what a crashed thread does next: return false from a graft_guard(), return from a void function, wait in
 * its main loop for a fix, or die.
 *
 * The innermost guard comes first: it says where the game wants to go on, and it can skip a single object. Without a
 * guard, the thread returns from the nearest void function, whose caller expects nothing back. Failing that, it
 * waits in the loop. None of these may lie beyond an unsafe frame (unsafe_frames.h). */
#pragma once

#include "features/crash/main_loop.h"

struct crash_action {
    enum wire_action kind;
    bool leads_to_safe_point; /* the call is cut short, but not skipped from then on */
    const char *name;         /* of the function that is cut short, for messages; null if it has none */

    /* WIRE_LEAVE_GUARD */
    const char *guarded_symbol; /* the symbol of the guarded function, also if it is the runtime's */
    uint64_t guard_address;
    struct wire_guard guard;

    /* WIRE_RETURN */
    struct identity *function;
    const struct frame *caller;

    /* WIRE_PARK */
    struct main_loop loop;

    /* WIRE_PASS_ON and WIRE_ASK_AGAIN */
    const char *obstacle; /* a clause that says why the thread can't go on */
    bool may_clear;       /* the obstacle may be gone if the thread runs a little further */
};

/* Changes nothing, in the game or here. */
struct crash_action action_choose(const struct crash_context *crash);
/* What the action would be once the unsafe frames on the stack have returned. */
struct crash_action action_choose_past_unsafe_frames(const struct crash_context *crash);
/* Whether the action cuts short the new set-up code of a running function. */
bool action_is_set_up(const struct crash_action *action);
/* Whether the thread then stands still until a fix. */
bool action_waits(const struct crash_action *action);
