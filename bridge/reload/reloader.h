/* Reloads saved code into one game. This is the way into reload/ for the features and the front.
 *
 * It makes the parts of parts/context.h and ties them together: the project's compiles go to the queue, which starts a
 * reload for them, and the game's messages go to whichever part waits for them. Whoever creates it starts the game. */
#pragma once

#include "reload/parts/context.h"

struct reloader_options {
    struct project_options project; /* copied; the reloader fills in `scratch` and `cache` */
    char **disabled_modules;        /* null, or null-terminated */
    const char *safe_point;         /* a function of the game whose entry is the safe point; null for the usual ones */
    int attach_pid; /* a game that runs already; 0 for one that is started with reloader_environment() */
};

struct reloader;

/* Returns null, with a message that the caller frees. */
struct reloader *reloader_create(uv_loop_t *loop, const struct reloader_options *options, struct reload_hooks hooks,
                                 char **error);
void reloader_destroy(struct reloader *reloader);
const struct reload_context *reloader_context(const struct reloader *reloader);
/* A private folder that lasts as long as the reloader: wire_folder()/session-PID, with the bridge's process id. */
const char *reloader_folder(const struct reloader *reloader);
/* The path of the game's executable, or null if that is not known yet. */
const char *reloader_program(const struct reloader *reloader);

/* ---- The game's life ---- */

/* See connection_environment(). */
void reloader_environment(const struct reloader *reloader, const char *preload, struct string_list *variables);
/* Whoever started the game says when it has ended. This gives EVENT_EXITED. With a status of -1, that has the one which
 * the game gave to exit(). */
void reloader_game_exited(struct reloader *reloader, int status);
/* Whether the game's code has become known. That stays so. */
bool reloader_is_ready(const struct reloader *reloader);
/* Whether it is ready, and the game is still connected. */
bool reloader_is_connected(const struct reloader *reloader);
/* Nothing can be reloaded any more, though the game runs on. A notice has said why, or is saying so. */
bool reloader_is_cut_off(const struct reloader *reloader);

/* ---- Changes. Their outcomes come as events. ---- */

/* Applies what is pending, or with `all` every unit. Ends in reloaded, failed, refused, queued or unchanged. Returns
 * false if it is not ready. */
bool reloader_reload(struct reloader *reloader, bool all);
/* False if there is no such module. */
bool reloader_enable_module(struct reloader *reloader, const char *name, bool enabled);
/* See queue_go_to() and queue_step(). */
char *reloader_go_to(struct reloader *reloader, int64_t generation);
char *reloader_step(struct reloader *reloader, int steps);

/* Whether code is being compiled or is on its way into the game. */
bool reloader_has_work(const struct reloader *reloader);
/* The first of `files` that has a saved edit which has not gone in, or null. */
const char *reloader_find_pending_file(const struct reloader *reloader, const struct string_list *files);

struct reloader_status {
    bool busy;      /* a save is on its way to an outcome */
    bool preparing; /* work is being done ahead of a save */
};

/* Also brings the states of the modules up to date, and appends the diagnostics of all units. `crashed` are the units
 * that have a call which is being skipped. */
struct reloader_status reloader_status(struct reloader *reloader, const struct live_unit_list *crashed,
                                       struct diagnostic_list *diagnostics);

/* ---- For a debugger ---- */

/* While it holds the game (steps included), good edits are queued. Call with false just before a Continue is sent. */
void reloader_debugger_stopped(struct reloader *reloader, bool stopped);
/* A reload that waits at the debugger's gate goes on now. Otherwise it does after five seconds. */
void reloader_debugger_proceed(struct reloader *reloader);
