/* One attempt to get a change into the game. reload.c is its state machine. */
#pragma once

#include "reload/steps/link.h"

enum reload_kind {
    RELOAD_EDIT,  /* goes all the way, from objects to a commit */
    RELOAD_DRAFT, /* stops once the linker has been started, or as soon as it would need more than its own objects */
    RELOAD_UNDO,  /* or a redo. It starts at the pause, since its generation is loaded already. */
};

struct reload_result {
    /* EVENT_RELOADED, FAILED or REFUSED; or QUEUED if it waits for a module that is disabled, or is a draft. It has the
     * reload's own diagnostics, without the compiler's. */
    struct event event;
    const struct object_file_list *objects; /* with those that the edit has dragged in; null for an undo */
    struct live_unit_list blamed;           /* the units whose doing an error is, as far as that is known */
    bool has_paused;                        /* it has got as far as looking at the paused game */
    struct link *link;                      /* a draft's, or null. The callee takes it over. */
};

struct reload_request {
    enum reload_kind kind;
    const struct object_file_list *objects; /* of an edit or a draft */
    unsigned generation;                    /* that an undo goes to */

    /* Of an edit. */
    const struct string_list *files; /* the saved paths */
    struct link *draft_link;         /* made from the same objects, or null. It is taken over. */
    double detect_ms, compile_ms;    /* from the save to the objects */
    uint64_t compiled_at;            /* uv_hrtime(); 0 if there was no save */

    void *user;
    /* It can't go on for now. `why` is a sentence. Not for a draft. */
    void (*held)(void *user, const char *why, const struct diagnostic_list *diagnostics);
    /* Called once, and last. The callee may destroy the reload, and with it the result. */
    void (*finished)(void *user, struct reload_result *result);
    /* For a draft, these may be called after it has been destroyed: its linker has ended, and the front end has
     * answered what it lacked. */
    void (*linked)(void *user);
    void (*answered)(void *user, struct answer *answer);
};

struct reload;

/* Only one may exist at a time. */
struct reload *reload_create(const struct reload_context *context, const struct reload_request *request);
/* It may finish before this returns. A draft always does. */
void reload_start(struct reload *reload);
/* Cancels whatever is under way, and leaves the game as it was. Not while it is committing, unless the game has gone.
 * Accepts null. */
void reload_destroy(struct reload *reload);

/* Whether its commit has been sent, so that it has to be seen through. */
bool reload_is_committing(const struct reload *reload);
/* Whether `held` has been called. */
bool reload_was_held(const struct reload *reload);
/* Whether its generation is being loaded, after which it will ask for a pause. */
bool reload_is_loading(const struct reload *reload);
/* The debugger has stopped the game, or is letting it go on. */
void reload_follow_debugger(struct reload *reload);
/* The debugger is ready for the generation, so the reload goes on from ANNOUNCING or LOADED. See debugger_gate. */
void reload_pass_gate(struct reload *reload);
