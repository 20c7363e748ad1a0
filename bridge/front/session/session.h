/* One game under Graft: the reloader, and the features that work beside it.
 *
 * Features don't know each other, and the reloader doesn't know them. The session makes them all, and passes on what
 * one has to tell another. Whoever creates it starts the game: `graft run` itself, or `graft dap` through lldb-dap. */
#pragma once

#include "features/crash/recovery.h"
#include "features/debugger/debuggee.h"
#include "features/snippets/snippets.h"
#include "reload/reloader.h"

struct session_options {
    struct reloader_options reloader;
    bool no_unguarded_recovery;
};

/* Borrowed, until control returns to the loop. */
struct session_status {
    bool ready;
    bool busy;      /* a save is on its way to an outcome */
    bool preparing; /* work is being done ahead of a save */
    bool scanning;  /* see project_is_scanning() */
    int pid;        /* the game's; 0 until it has connected */
    const char *program;
    const char *folder;
    unsigned generation;
    const struct module_list *modules;
    const struct skipped_call_list *skipped;
    const struct diagnostic_list *diagnostics; /* all that still hold */
    const struct string_list *drafts;          /* the paths of the files that have one */
    const struct timeline_step_list *timeline; /* `generation` is below their count after an undo */
};

struct session;

/* Returns null, with a message that the caller frees. */
struct session *session_create(uv_loop_t *loop, const struct session_options *options, char **error);
/* Accepts null. */
void session_destroy(struct session *session);

struct reloader *session_reloader(const struct session *session);
struct project *session_project(const struct session *session);
struct events *session_events(const struct session *session);
struct snippets *session_snippets(const struct session *session);
/* What a debugger's requests work on. */
struct debuggee session_debuggee(struct session *session);
struct session_status session_status(struct session *session);

/* The editor is about to write these files. An asset among them waits for session_saved(), or two seconds. */
void session_saving(struct session *session, const struct string_list *files);
/* Outcomes come as events. `files` holds paths in any form. */
void session_saved(struct session *session, const struct string_list *files);
/* Tries a skipped call again, or all for 0. False if nothing is skipped under that id. */
bool session_retry(struct session *session, unsigned id);
