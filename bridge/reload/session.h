/* One game under Graft: takes saves, leads each edit along its way, and tells listeners what happened.
 * Whoever creates it starts the game: `graft run` itself, `graft dap` through lldb-dap. */
#pragma once

#include "build/project/project.h"
#include "report/diagnostic.h"
#include "report/event.h"
#include "wire/wire.h"

struct session_options {
    struct project_options project; /* copied; `scratch` is the session's to fill */
    char **disabled_modules;        /* null, or null-terminated */
    bool no_unguarded_recovery;
    const char *safe_point; /* a function of the game whose entry is the safe point; null for the usual ones */
    int attach_pid;         /* a game that runs already; 0 to wait for one that is started with session_environment() */
};

struct image;
struct session;

/* Returns null, with a message that the caller frees. */
struct session *session_create(uv_loop_t *loop, const struct session_options *options, char **error);
void session_destroy(struct session *session);

/* A private folder that lasts as long as the session: wire_folder()/session-PID, with the bridge's own process id. */
const char *session_folder(const struct session *session);
/* Adds the "NAME=value" strings, which the caller frees, that the game must be started with. `preload` is the
 * LD_PRELOAD that it would have had, or null. */
void session_environment(const struct session *session, const char *preload, struct string_list *variables);
/* Whoever started the game says when it has ended. This gives EVENT_EXITED. With a status of -1, it has the one that
 * the game gave to exit(). */
void session_game_exited(struct session *session, int status);

/* Nothing can be reloaded any more, though the game runs on. A notice has said why, or is saying so. */
bool session_is_cut_off(const struct session *session);

typedef void session_listener(void *user, const struct event *event);
void session_listen(struct session *session, session_listener *listener, void *user);
void session_unlisten(struct session *session, session_listener *listener, void *user);

/* Passes on an event of the user's build, or of a restart. A failed build's errors stay in the status until the next
 * build, or until their file is saved. */
void session_report_build(struct session *session, const struct event *event);

/* The editor is about to write these files. An asset among them waits for session_saved(), or two seconds. */
void session_saving(struct session *session, const struct string_list *files);
/* Outcomes come as events. `files` holds paths in any form. */
void session_saved(struct session *session, const struct string_list *files);
/* Applies what is pending, or with `all` every unit. Ends in reloaded, failed, refused, queued or unchanged. Returns
 * false if the session is not ready. */
bool session_reload(struct session *session, bool all);
/* Text that the editor has not saved yet. It is never applied. See project_draft(). */
bool session_draft(struct session *session, const char *file, const char *text);
/* See project_deoptimize(). */
bool session_deoptimize(struct session *session, const char *file, bool enabled);
/* False if there is no such module. */
bool session_enable_module(struct session *session, const char *name, bool enabled);
/* Switch to another generation, or to one so many steps away; an event follows. They return null, or why not in a
 * sentence that the caller frees. */
char *session_go_to(struct session *session, int64_t generation);
char *session_step(struct session *session, int steps);

struct evaluation {
    const char *file, *text; /* a snippet, or else what was typed */
    const char *scope;       /* a source file, or null */
    unsigned timeout_s;      /* for which it may run; 0 for the default */
};

/* Returns the id that its EVENT_EVALUATED will have; or 0, with a sentence that the caller frees. */
unsigned session_evaluate(struct session *session, const struct evaluation *evaluation, char **error);
/* False if nothing is skipped under that id. 0 is all. */
bool session_retry(struct session *session, unsigned id);

enum module_state {
    MODULE_LIVE,
    MODULE_COMPILING,
    MODULE_WAITING,
    MODULE_FAILED,
    MODULE_CRASHED
};

struct module {
    char *name;
    struct string_list files; /* paths: its units */
    bool enabled;
    bool loaded; /* false for a plugin that has been unloaded */
    enum module_state state;
    unsigned generation; /* that last changed it, or 0 */
    double reloaded_at;  /* milliseconds since the epoch, or 0 */
    double ms;           /* that this reload took */
};
DEFINE_LIST(module_list, struct module *);

/* Borrowed, until control returns to the loop. */
struct session_status {
    bool ready;
    bool busy;      /* a save is on its way to an outcome */
    bool preparing; /* see project_is_preparing() */
    bool scanning;  /* see project_is_scanning() */
    int pid;        /* the game's; 0 until it has connected */
    const char *program;
    const char *folder;
    unsigned generation;
    const struct module_list *modules;
    const struct skipped_call_list *skipped;
    const struct diagnostic_list *diagnostics; /* all that still hold */
    const struct string_list *drafts;          /* paths: the files that have one */
    const struct timeline_step_list
        *timeline;                        /* struct timeline_step; `generation` is below their count after an undo */
    const struct image_list *generations; /* oldest first */
};

struct session_status session_status(struct session *session);

/* ---- For a debugger ---- */

/* While it holds the game (steps included), good edits are queued. Call with false just before a Continue is sent. */
void session_debugger_stopped(struct session *session, bool stopped);

/* While a gate is set, it is called before a generation is loaded and again afterwards. Each time the reload goes on
 * only after session_debugger_proceed() or five seconds: time to put breakpoints into it. Null clears the gate. */
void session_debugger_gate(struct session *session, void (*gate)(void *user, struct image *generation), void *user);
void session_debugger_proceed(struct session *session);
struct program *session_program(struct session *session);
struct game *session_game(struct session *session);
/* See project_owns(). */
bool session_owns(struct session *session, const char *file);

struct code_origin {
    bool known;          /* the address is in a unit with debug info */
    bool old;            /* a newer generation has replaced that unit */
    bool is_runtime;     /* it is in libgraft.so */
    unsigned generation; /* that holds it */
    uint64_t newest;     /* the entry of the newest code of its function, or 0 */
};

struct code_origin session_locate(struct session *session, uint64_t address);
/* See project_text(). */
const char *session_text(struct session *session, const char *file, unsigned generation);
/* See recovery_predict() and recovery_abandon(). The caller frees the text. */
char *session_predict_recovery(struct session *session, const struct wire_thread *thread, int signal);
bool session_abandon(struct session *session, const struct wire_thread *thread, char **message);
