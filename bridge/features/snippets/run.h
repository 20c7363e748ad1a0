/* Has the game load and run a linked snippet, and gathers what comes of it: output, a value, or a crash. One that runs
 * for too long is abandoned, as if it had crashed there. */
#pragma once

#include "features/snippets/build.h"
#include "features/snippets/snippets.h"

struct snippet_run_options {
    const struct reload_context *context;
    const struct snippet_hooks *hooks;
    struct snippet *snippet;
    const struct built_snippet *built;
    /* The event has only `ran`, `output` and `value` set. The callee destroys the run. */
    void (*finished)(void *user, struct event event);
    void *user;
};

struct snippet_run;

/* Returns null after an error in the snippet's diagnostics. */
struct snippet_run *snippet_run_start(const struct snippet_run_options *options);
/* Accepts null. */
void snippet_run_destroy(struct snippet_run *run);

/* These do the work of snippets_receive(), snippets_restart_clock() and snippets_note_crash(). */
void snippet_run_receive(struct snippet_run *run, uint32_t kind, const void *body, size_t size);
void snippet_run_restart_clock(struct snippet_run *run);
bool snippet_run_note_crash(struct snippet_run *run, const struct diagnostic_list *diagnostics);
