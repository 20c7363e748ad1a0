/* Picks the call that a crashed thread leaves. */
#pragma once

#include "features/crash/loop.h"

struct choice {
    enum wire_action action;
    bool leads_to_safe_point; /* so it is left, but not skipped */
    const char *name;         /* of the function that is left; null if it has none */

    /* WIRE_LEAVE_GUARD */
    const char *runner; /* the symbol of the guarded function, also if it is the runtime's */
    uint64_t guard_address;
    struct wire_guard guard;

    /* WIRE_RETURN */
    struct identity *function;
    const struct frame *caller;

    /* WIRE_PARK */
    struct loop loop;

    /* WIRE_PASS_ON and WIRE_ASK_AGAIN */
    const char *obstacle; /* a clause that says why the thread can't go on */
    bool may_clear;       /* it would be gone if the thread ran a little further */
};

/* Changes nothing, in the game or here. */
struct choice choice_make(const struct scene *scene);
/* What the choice would be once the hazards on the stack have returned. */
struct choice choice_make_past_hazards(const struct scene *scene);
/* Whether it leaves the new set-up code of a running function. */
bool choice_is_set_up(const struct choice *choice);
/* Whether the thread then stands still until a fix. */
bool choice_waits(const struct choice *choice);
