/* Runs snippets in the game, one after the other. A snippet is a file with a function snippet(), or text typed in
 * the console. build.h makes a shared object of it, and run.h has the game run that.
 *
 * A snippet waits while a reload is under way, and is built again if the game's code changes before it has run. */
#pragma once

#include "reload/reloader.h"

struct snippet_hooks {
    void *user;
    /* Makes this thread leave the snippet that it is running, as a crash would. */
    void (*stop)(void *user, int thread);
    /* These crashes have been reported as the snippet's, and are no longer the game's. */
    void (*forget_crashes)(void *user, const struct diagnostic_list *crashes);
};

struct evaluation {
    const char *file, *text; /* one of the two is set: a snippet's file, or typed text */
    const char *scope;       /* the source file whose statics it may use, or null */
    unsigned timeout_s;      /* how long it may run; 0 for the default */
};

struct snippets;

struct snippets *snippets_create(struct reloader *reloader, struct snippet_hooks hooks);
void snippets_destroy(struct snippets *snippets);

/* Queues a snippet, and returns the id that its EVENT_EVALUATED will have. Returns 0 if it is refused, with a
 * sentence in *error that the caller frees. */
unsigned snippets_evaluate(struct snippets *snippets, const struct evaluation *evaluation, char **error);
/* Takes the first snippet in the queue a step further, if it can. Call this whenever the status has changed: that is
 * also how a new snippet, or the next one, gets started. */
void snippets_advance(struct snippets *snippets);
/* Takes a message of a kind from WIRE_SNIPPET_FIRST to WIRE_SNIPPET_LAST. */
void snippets_receive(struct snippets *snippets, uint32_t kind, const void *body, size_t size);
/* The debugger has stopped the game or let it go on. Time at a breakpoint doesn't count against a snippet. */
void snippets_restart_clock(struct snippets *snippets);
/* Takes note of a crash in the game. Returns true if it is no real crash, but a snippet being stopped at its time
 * limit. */
bool snippets_note_crash(struct snippets *snippets, const struct diagnostic_list *diagnostics);

/* Whether the file is that of the snippet which the game is running. It may lie outside the project. */
bool snippets_have_file(const struct snippets *snippets, const char *file);
/* The diagnostics of the last snippet file that was run. Typed text leaves none. */
const struct diagnostic_list *snippets_diagnostics(const struct snippets *snippets);
