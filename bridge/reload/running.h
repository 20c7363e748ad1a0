/* Takes the calls that are under way along into the new code, for a reload or an undo.
 *
 * A call of an edited function that returns by itself is left to finish. One that doesn't is given an activation, at a
 * point where that is the same as if the new code had run all along: where it waits, if it has done nothing in this
 * pass of its loop that the edit changes, and otherwise at the head of the loop. That may take several pauses. */
#pragma once

#include "reload/state.h"

struct reload;
struct running;

struct running_options {
    struct session *session;
    struct reload *reload;     /* null for an undo or a redo, */
    unsigned generation;       /* which goes to this one */
    void (*retry)(void *user); /* asks for the next pause */
    void *user;
};

struct running *running_create(const struct running_options *options);
/* Accepts null. */
void running_destroy(struct running *running);

enum running_verdict {
    RUNNING_READY,
    RUNNING_WAITS,       /* it has let the game go on; another pause or `retry` follows */
    RUNNING_NEEDS_TWINS, /* see plan_add_twin() */
    RUNNING_START_OVER,  /* the reload, as there is a new wish */
    RUNNING_REFUSED,
};

/* What it has found at the latest pause. The frames are those of that pause. */
struct running_findings {
    struct planned_unit_list twins;
    struct diagnostic_list diagnostics; /* the warnings that go with the commit, or the errors that refuse it */
    struct number_set resumed;          /* the frames whose code won't run again, each under its own address */
    struct number_set explained;        /* those that keep their code, and need no other warning */
    bool changes_type;                  /* of a local */
    const char *idle_function;          /* the edit changes nothing until this is called again; or null */
};

struct running_pause {
    const struct stack *stacks;
    size_t stack_count;
    bool at_safe_point; /* where the first is */
};

enum running_verdict running_examine(struct running *running, struct running_pause pause);
const struct running_findings *running_findings(const struct running *running);

/* After RUNNING_READY, in the same pause: the locals for a migration; then the writes, or false with an error. */
const struct resumed_locals *running_hold_locals(struct running *running);
bool running_write(struct running *running, struct commit *commit, struct diagnostic_list *errors);
/* Appends the activations that there will be once the commit has gone in. */
void running_list_activations(const struct running *running, struct activation_list *activations);
/* The pause ends without a commit, and no other follows. */
void running_give_up(struct running *running);
/* The commit has gone in. For a reload, after continuations_adopt(). */
void running_adopt(struct running *running);
