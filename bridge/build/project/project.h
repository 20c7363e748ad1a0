/* The first half of an edit's way: saved files -> units -> objects. This is the door to build/ for the rest of the
 * bridge.
 *
 * The project remembers, for each unit that runs in the game, the text of every file that went into it. A unit whose
 * files now read differently is pending. Pending units are compiled in a round, and grouped into edits. An edit stays
 * pending until project_applied(), or until its files read as before. The project knows nothing of the running process.
 *
 * The work is done in these folders of build/, each of which uses only those above it:
 *
 *     compile/     runs compilers, on precompiled preambles, and reads their messages
 *     files/       the texts of sources and headers, and the watching of their folders
 *     commands/    compile_commands.json, and which of its commands built a unit
 *     units/       the units, their headers, whether each is pending, and its object
 *     new_files/   sources that no image holds: new, renamed and spare ones
 *     ahead/       work before the save: drafts, preambles and baseline objects
 *     rounds/      from saves to edits */
#pragma once

#include "build/commands/unit_origin.h"
#include "build/rounds/edits.h"
#include "build/units/unit.h"

#include <uv.h>

enum {
    DRAFT_SIZE_LIMIT = 4 << 20
};

struct project_options {
    const char *folder;           /* where the database is looked for */
    const char *program;          /* the game's executable, near which it is looked for too */
    const char *scratch;          /* a private folder for objects and copies, which the caller removes */
    const char *compile_commands; /* the database or its folder; null to search */
    char **extra_flags;           /* null, or null-terminated: added to every compile */
    const char *compiler;         /* with `flags`, the command for files in a project with no database */
    char **flags;
    bool watch; /* a change on disk counts as a save; otherwise it only joins the next project_saved() */
    unsigned compile_timeout_ms; /* after which a compiler counts as hung; 0 for three minutes */
    unsigned processors;         /* for compilers; 0 for all that there are */
    const char *cache;           /* a folder for what is kept between runs; null to keep nothing */
};

/* Except for `written`, these are called from the loop, never from within a call. Only `settled` and `scanned` must not
 * be null. */
struct project_hooks {
    void *user;
    /* A save has outdated the last round, or a compile has ended. `files` are the paths saved. */
    void (*progress)(void *user, const struct string_list *files, unsigned done, unsigned total);
    /* Every pending unit is compiled. The round is valid until the next `progress` or `settled`. */
    void (*settled)(void *user, const struct project_round *round);
    /* Problems that belong to no save: a broken database, sources newer than the game. */
    void (*notice)(void *user, const struct diagnostic_list *diagnostics);
    /* The database was read again, so a claim that gave null may now succeed. */
    void (*database_changed)(void *user);
    /* These paths were saved, but belong only to code that is not loaded, such as a plugin's. */
    void (*dormant)(void *user, const struct string_list *files);
    /* Answers project_await_scan(). */
    void (*scanned)(void *user);
    /* Code has been written on disk, whether or not that is a save. */
    void (*written)(void *user, const char *file);
    /* project_is_preparing(), project_is_scanning() or project_forecast() may have a new answer. */
    void (*prepared)(void *user);
};

struct project;

/* Never null: a missing or broken database is a notice, and is read again when it changes. */
struct project *project_create(uv_loop_t *loop, const struct project_options *options, struct project_hooks hooks);
/* Accepts null, and may be called from a hook. */
void project_destroy(struct project *project);
/* Resolved. */
const char *project_folder(const struct project *project);
/* For the other files of this folder. */
struct unit_set *project_units(struct project *project);

/* ---- What runs in the game ---- */

/* Declares that a unit runs in the game, as it was built. Returns null if there is no command for it. A unit that was
 * released and is claimed again is the same pointer; if it was edited since that build it is pending again. */
struct unit *project_claim(struct project *project, const struct unit_origin *origin);
/* The unit's image was unloaded. The new files that joined it go too. */
void project_release(struct project *project, struct unit *unit);
/* The object's code runs now. If a newer save came meanwhile, its unit stays pending. */
void project_applied(struct project *project, struct object_file *object, unsigned generation);
/* Hurries to learn the headers of all claimed units, without which a unit may not know that it is pending. */
void project_await_scan(struct project *project);
/* Whether some unit's headers are still unknown, so that one of them may turn out to be newer than the game. */
bool project_is_scanning(const struct project *project);

/* ---- Saves and compiles ---- */

/* The editor saved these paths. If none is the project's or a new source file, nothing follows. */
void project_saved(struct project *project, const struct string_list *files);
/* Takes note now of what has happened on disk so far. */
void project_drain(struct project *project);
/* Starts a round in which everything pending is fresh, after looking at the disk again. With `all`, every claimed unit
 * is compiled, as one edit. Always ends in `settled`. */
void project_reload(struct project *project, bool all);
/* Makes the units that hold `file` pending, to be compiled without optimization, or with their own again. Returns false
 * if there is none; otherwise it ends in `settled`. */
bool project_deoptimize(struct project *project, const char *file, bool enabled);

/* Compiles units outside a round, pending or not: those that an edit drags in. `done` gets the objects in the order of
 * `units`, and retains what it keeps. There is one request at a time: another, or project_cancel_compile(), drops the
 * last without a callback. */
void project_compile(struct project *project, const struct unit_list *units, enum object_flavor flavor,
                     void (*done)(void *user, const struct object_file_list *objects), void *user);
void project_cancel_compile(struct project *project);
/* Appends a unit that no image holds and that defines `symbol`, such as an archive member that the linker dropped. Its
 * neighbour is `user`. Returns false if there is none. */
bool project_find_spare(struct project *project, const char *symbol, struct unit *user, struct unit_list *units);

/* ---- Drafts ---- */

/* The editor shows this unsaved text. Compiles it in the background, for a save of the same text to take; nothing is
 * reported. Null, or the file's own text, withdraws the last. Returns false if it is over DRAFT_SIZE_LIMIT. */
bool project_draft(struct project *project, const char *file, const char *text);
/* Appends the paths of the files that have a draft. */
void project_drafted_files(const struct project *project, struct string_list *files);
/* The saves that the drafts make likely, the likeliest first. Appends the objects that one would give, which last until
 * the next turn of the loop; returns false unless all have compiled. */
size_t project_forecast_count(const struct project *project);
bool project_forecast(const struct project *project, size_t index, struct object_file_list *objects);
/* Whether dependencies are still being scanned, or preambles or drafts compiled. */
bool project_is_preparing(const struct project *project);

/* ---- Questions about a file ---- */

/* Whether the file is a source or header of the project, rather than of the system. */
bool project_owns(const struct project *project, const char *file);
/* The file's text as it ran in `generation` (0 is the build), or null if that is not known. */
const char *project_text(const struct project *project, const char *file, unsigned generation);
/* Its text as it is saved now, or null. */
const char *project_saved_text(const struct project *project, const char *file);
/* Whether it has a change that `progress` has not told of: it is being written, or waits for the editor's report. */
bool project_is_unreported(const struct project *project, const char *file);
/* Whether it was changed between the build and the game's start, and has not been reloaded since. */
bool project_is_newer(const struct project *project, const char *file);
/* The unit in the game that is nearest to the file in the tree, or the one that holds it. Null if there is none. */
struct unit *project_nearest_unit(const struct project *project, const char *file);
struct unit *project_unit_holding(const struct project *project, const char *file);
/* Appends OLD=NEW for each folder that the build's commands give another name in the debug info. The list owns them. */
void project_prefix_maps(const struct project *project, struct string_list *maps);
