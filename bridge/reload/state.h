/* What the files of session/ share. An edit passes through them in this order:
 *
 *     round.c       which of the pending edits to try
 *     reload.c      objects -> plan -> generation
 *     marking.c     a unit that has to be compiled again from a changed text
 *     linking.c     plan -> shared object, for snippets too
 *     delivery.c    loading it, and switching to it at the safe point
 *     exchange.c    the messages of a pause
 *     running.c     the calls under way, which continuations.c has had new code made for
 *     obstacles.c   whether the other calls allow that
 *     outcomes.c    what to tell of each edit
 *     events.c      telling it
 *
 * These follow the game:
 *
 *     connection.c  its socket, and its end
 *     loader.c      what it loads
 *     modules.c     its modules, and the status
 *     safe_point.c  hooks on its frame boundary
 *
 * And each of these is one feature:
 *
 *     travel.c      undo and redo
 *     rehearsals.c  linking drafts
 *     assets.c      when the game loads a saved asset
 *     snippets.c    making a snippet, which snippet_run.c has the game run
 *     open.c        graft_open_function()
 *     debugger.c    what a debugger asks
 *     retirement.c  hiding old generations from lldb */
#pragma once

#include "features/crash/recovery.h"
#include "features/history/timeline.h"
#include "patch/data/migration.h"
#include "patch/frames/activation.h"
#include "reload/journal.h"
#include "reload/session.h"
#include "source/front_end.h"

/* The session's side of a project's unit, in its `user`. */
struct tracked_unit {
    struct unit *source;
    struct live_unit *live; /* null while its plugin is unloaded */
    struct module *module;
    char *listed_file;               /* its entry in the module's files */
    struct diagnostic_list warnings; /* about the code that runs */
    struct diagnostic_list problems; /* with its pending edit */
    uint64_t applied_serial;
    bool awaiting;        /* it was saved, and no outcome has been told */
    bool pending;         /* it is in one of the last round's edits that has not gone in */
    bool refused_by_game; /* trying its edit again would cost a pause */
};
DEFINE_LIST(tracked_unit_list, struct tracked_unit *);

struct session_listener_entry {
    session_listener *call;
    void *user;
};
DEFINE_LIST(session_listener_entry_list, struct session_listener_entry *);

/* An undo or redo that is under way. */
struct travel {
    bool is_on;
    unsigned target;
    uint64_t started;
    struct running *running;
    struct diagnostic_list warnings;
};

struct exchange_hooks {
    void *user;
    /* The callee answers with exchange_resume(), or with exchange_prepare() and exchange_commit(). */
    void (*paused)(void *user, const struct wire_paused *paused, const struct wire_thread *threads);
    /* These two end the exchange. `report` is the migration's. */
    void (*committed)(void *user, const struct wire_committed *result, const void *report, size_t size);
    /* The game had stopped waiting for the answer. */
    void (*missed)(void *user);
};

struct exchange {
    struct exchange_hooks hooks; /* zeros between two exchanges */
    uint32_t serial;             /* of the latest pause */
    struct wire_paused paused;
    bool committing;
};

DEFINE_LIST(rehearsal_list, struct rehearsal *);
DEFINE_LIST(loaded_file_list, struct loaded_file *);
DEFINE_LIST(held_message_list, struct held_message *);
DEFINE_MAP(facts_by_number, uint64_t, struct facts *);
DEFINE_LIST(snippet_list, struct snippet *);

struct session {
    uv_loop_t *loop;
    char *folder, *project_folder, *program_path, *safe_point_name;
    struct project *project;
    struct front_end *front_end;
    struct program *program;
    struct game *game;
    struct journal *journal; /* null until the game has connected */
    uint32_t commit_count;   /* that have gone in, earlier bridges' too */
    struct recovery *recovery;
    struct layouts *layouts;
    struct libraries *libraries;
    struct round *round;
    struct reload *reload; /* the one under way, or null */
    struct rehearsal_list rehearsals;
    struct string_list drafted_files;
    struct timeline timeline;
    struct travel travel;
    struct exchange exchange;
    struct continuations *continuations;
    struct activation_list activations; /* the calls that have been resumed, as far as the latest commit saw them */
    struct storage storage;
    struct facts_by_number facts; /* facts.c's */
    struct assets *assets;
    struct snippet_list snippets;
    struct diagnostic_list snippet_diagnostics; /* the first is under way; those of the last file that was run */
    unsigned snippet_count;

    bool connected, ready, exited;
    bool cut_off;        /* see session_is_cut_off() */
    bool lost_edit;      /* one was on its way when the connection ended */
    int32_t exit_status; /* as the game has announced it, or -1 */
    struct session_listener_entry_list listeners;
    uv_timer_t status_timer, patience_timer, snippet_timer;
    int open_handles;

    struct loaded_file_list loaded;            /* loader.c's */
    uint32_t images_serial;                    /* a report that a thread of the game is waiting on, or 0 */
    struct image_list newcomers;               /* what that report brought */
    struct identity_list hooked;               /* safe_point.c's */
    struct commit relayed_calls, direct_calls; /* hook and unhook the calls of a prebuilt static library */
    bool polls, has_safe_point;                /* the game calls graft_poll(); a hook is in place */

    struct tracked_unit_list units;
    struct module_list modules;
    struct string_list disabled; /* names, also of modules that are not loaded yet */
    struct diagnostic_list notices, project_notices, standing;
    struct image_list generations;
    struct diagnostic_list build_errors; /* the user's latest build */

    bool debugger_stopped;
    void (*gate)(void *user, struct image *generation);
    void *gate_user;
    bool has_empty_library; /* retirement.c's */
    unsigned link_count, abandoned_loads;
    struct held_message_list crash_messages; /* held while a fix is being loaded */
};

/* events.c */
void session_emit(struct session *session, const struct event *event);
void session_status_changed(struct session *session);
/* Tells of them, keeps them in the status, and leaves the list empty. */
void session_notice(struct session *session, struct diagnostic_list *diagnostics);

/* connection.c */
/* Connects to the game with this id, or listens for one if that is 0. Returns null, with a message. */
struct game *connection_open(struct session *session, int pid, char **error);
/* The game has had reloads that this bridge can't know. */
void connection_give_up(struct session *session);
/* Has the user told if no game connects in time. */
void connection_await(struct session *session);
/* Hands crashes that were held back to the recovery. */
void session_release_crashes(struct session *session);

/* loader.c */
void loader_receive(struct session *session, const void *body, size_t size);
/* Lets the thread that has loaded a plugin go on. */
void loader_proceed(struct session *session);
/* The database has changed. */
void loader_claim_again(void *session);
/* Files were saved whose code is not loaded. */
void loader_dormant(void *session, const struct string_list *files);
/* The headers of a plugin that is being loaded are known. */
void loader_scanned(void *session);
void loader_deinit(struct session *session);

/* retirement.c */
void retirement_note_stack(struct session *session, const struct stack *stack);
/* Before a generation is loaded. */
void retirement_sweep(struct session *session);
/* Brings back all that an earlier bridge may have retired. */
void retirement_recall_all(struct session *session);
/* Before the game goes back or forth to that generation. */
void retirement_recall(struct session *session, unsigned generation);

/* safe_point.c */
/* Takes the newcomers from index `first` on. */
void safe_point_add_images(struct session *session, size_t first, struct diagnostic_list *notices);
/* The edit for which a migration needs a safe point. Its file is null if that is not known. */
struct location safe_point_blame(struct migration *migration);
/* Call it when `debugger_stopped` has changed. */
void safe_point_follow_debugger(struct session *session);
bool safe_point_exists(struct session *session);
/* For a thread in a hook: the game's own function that it is about to enter, or null for a library's. */
const struct definition *safe_point_own_function(struct session *session, const struct wire_thread *thread);

/* modules.c */
struct tracked_unit *modules_track(struct session *session, struct unit *source, struct live_unit *live);
/* A new file joins its neighbour's module. Null if the unit's module is not loaded. */
struct tracked_unit *modules_find_unit(struct session *session, struct unit *source);
/* Takes note of the files that were renamed or removed. */
void modules_follow_files(struct session *session);
/* If removed files may be the cause of a refusal with these diagnostics, appends their units (struct unit). */
void modules_find_removed(struct session *session, const struct plan *plan, const struct diagnostic_list *diagnostics,
                          struct unit_list *units);
/* Whether any of the image's units can be reloaded. */
bool modules_have_image(const struct session *session, const struct image *image);
void modules_deinit(struct session *session);

DEFINE_LIST(wire_code_trap_list, struct wire_code_trap);

/* exchange.c */
/* Asks for a pause at the safe point, or `now` wherever the threads are. It replaces an earlier request. */
void exchange_request(struct session *session, struct exchange_hooks hooks, bool now);
/* Lets the game go on; unless `return_slot` is 0, only until the return through that slot. */
void exchange_resume(struct session *session, uint64_t return_slot);
/* Lets it go on with these struct wire_code_trap set; with `pauses`, only until the thread at the safe point is at one.
 */
void exchange_set_traps(struct session *session, const struct wire_code_trap_list *traps, bool pauses);
/* Adds the writes that every commit has, and those that take the game to `generation`. Returns false if the game has
 * callbacks to run first: then `paused` is called again. */
bool exchange_prepare(struct session *session, unsigned generation, struct commit *commit);
/* `files` are the saved ones that go in with it. Returns false, and sends nothing, if it is too large. */
bool exchange_commit(struct session *session, struct commit *commit, const struct string_list *files);
/* Ends the exchange, if it is this user's. */
void exchange_cancel(struct session *session, const void *user);
void exchange_receive(struct session *session, uint32_t kind, const void *body, size_t size);
/* Sentences, which the caller frees. */
char *exchange_explain_stuck(const struct wire_paused *paused);
char *exchange_explain_unwritten(const struct wire_committed *result);

/* assets.c */
struct assets *assets_create(struct session *session);
void assets_destroy(struct assets *assets);
void assets_receive(struct assets *assets, uint32_t kind, const void *body, size_t size);
/* Code has been written on disk. */
void assets_note_code(void *session, const char *file);
/* The editor is about to save these files together, or `is_done` with that. */
void assets_note_editor(struct assets *assets, const struct string_list *files, bool is_done);
/* Sends what is due, if no code is on its way. */
void assets_advance(struct assets *assets);
/* Whether a commit should wait a little for an asset that is being saved with it. */
bool assets_are_being_written(struct assets *assets);
/* Sends those that go with the commit of this pause, which brings in the files `going`. */
void assets_join_commit(struct assets *assets, uint32_t pause, const struct string_list *going);
void assets_diagnostics(const struct assets *assets, struct diagnostic_list *diagnostics);

/* travel.c */
/* Unless its commit is under way. */
void travel_cancel(struct session *session);

/* snippets.c */
/* Goes on with the first snippet, if it was waiting. */
void snippets_advance(struct session *session);
void snippets_deinit(struct session *session);

/* snippet_run.c */
void snippets_receive(struct session *session, uint32_t kind, const void *body, size_t size);
/* Returns whether it is no crash, but the end of a snippet that has run for too long. */
bool snippets_note_crash(struct session *session, const struct diagnostic_list *diagnostics);
/* Whether it is that of the snippet that the game is running, which may lie anywhere. */
bool snippets_have_file(const struct session *session, const char *file);
/* Time at a breakpoint doesn't count against a snippet. */
void snippets_restart_clock(struct session *session);

/* open.c */
void open_function(struct session *session, uint64_t address);

/* rehearsals.c */
/* Links what the drafts have come to, unless a save is on its way. */
void rehearsals_advance(struct session *session);
/* The same, with those that were given up. */
void rehearsals_retry(struct session *session);
bool rehearsals_are_linking(const struct session *session);
void rehearsals_deinit(struct session *session);

/* round.c */
struct round *round_create(struct session *session);
void round_destroy(struct round *round);
void round_progress(void *session, const struct string_list *files, unsigned done, unsigned total);
void round_settled(void *session, const struct project_round *settled);
/* Work has been asked for, which will end in round_settled(). */
void round_expect(struct round *round);
/* Goes through the pending edits again, since a module has been toggled, loaded or unloaded. */
void round_reconsider(struct round *round);
/* Takes up what has come in during a commit of travel.c. */
void round_resume(struct round *round);
void round_abandon(struct round *round);
bool round_is_busy(const struct round *round);
/* The compiler's diagnostics of the pending edits, and why they wait. */
void round_diagnostics(const struct round *round, struct diagnostic_list *diagnostics);
/* The first of `files` that has a pending edit, or null. */
const char *round_find_pending_file(const struct round *round, const struct string_list *files);
bool round_is_compiling(const struct round *round);
/* Whether the unit's pending edit has failed or was refused, rather than waiting. */
bool round_has_failed(const struct round *round, const struct tracked_unit *unit);
