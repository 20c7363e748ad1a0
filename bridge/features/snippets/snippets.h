/* Runs snippets in the game, one after the other: a file with a function snippet(), or text typed in the console.
 *
 * A snippet waits while a save is on its way, and is built again if the game's code changes before it has run. build.h
 * makes a shared object of it, and run.h has the game run that. */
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
    const char *file, *text; /* a snippet, or else what was typed */
    const char *scope;       /* a source file, or null */
    unsigned timeout_s;      /* for which it may run; 0 for the default */
};

struct snippets;

struct snippets *snippets_create(struct reloader *reloader, struct snippet_hooks hooks);
void snippets_destroy(struct snippets *snippets);

/* Returns the id that its EVENT_EVALUATED will have; or 0, with a sentence that the caller frees. */
unsigned snippets_evaluate(struct snippets *snippets, const struct evaluation *evaluation, char **error);
/* Goes on with the first snippet, if it was waiting. */
void snippets_advance(struct snippets *snippets);
/* Takes a message of a kind from WIRE_SNIPPET_FIRST to WIRE_SNIPPET_LAST. */
void snippets_receive(struct snippets *snippets, uint32_t kind, const void *body, size_t size);
/* The debugger has stopped the game or let it go on. Time at a breakpoint doesn't count against a snippet. */
void snippets_restart_clock(struct snippets *snippets);
/* Returns whether it is no crash, but the end of a snippet that has run for too long. */
bool snippets_note_crash(struct snippets *snippets, const struct diagnostic_list *diagnostics);

/* Whether the file is that of the snippet which the game is running. It may lie outside the project. */
bool snippets_have_file(const struct snippets *snippets, const char *file);
/* Those of the last file that was run. */
const struct diagnostic_list *snippets_diagnostics(const struct snippets *snippets);
