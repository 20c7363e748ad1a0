/* The first half of an edit's way: saved files -> units -> objects.
 *
 * The project remembers, for each unit that runs in the game, the text of every file that went into it. A unit whose
 * files now read differently is pending. Pending units are compiled, and grouped into edits: units that share a changed
 * file, or whose files were saved together, go in together or not at all. An edit stays pending until
 * project_applied() or until its files read as before. The project knows nothing of ELF or the running process. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "report/diagnostic.h"

#include <stdint.h>
#include <time.h>
#include <uv.h>

enum {
    DRAFT_SIZE_LIMIT = 4 << 20
};

struct project_options {
    const char *folder;           /* where the database is looked for */
    const char *program;          /* the game's executable, near which it is looked for too */
    const char *scratch;          /* a private folder for objects and copies, which the session removes */
    const char *compile_commands; /* the database or its folder; null to search */
    char **extra_flags;           /* null, or null-terminated: added to every compile */
    const char *compiler;         /* with `flags`, the command for files in a project with no database */
    char **flags;
    bool watch; /* a change on disk counts as a save; otherwise it only joins the next project_saved() */
    unsigned compile_timeout_ms; /* after which a compiler counts as hung; 0 for three minutes */
    unsigned processors;         /* for compilers; 0 for all that there are */
    const char *cache;           /* a folder for what is kept between runs; null to keep nothing */
};

/* One translation unit of the game. It lasts as long as the project. */
struct unit {
    char *file;   /* resolved */
    char *target; /* the build target that the object's path names, or null */
    /* For a unit that was never claimed (a new file): the claimed unit whose flags it borrows, and whose module it
     * joins. Otherwise null. */
    struct unit *neighbour;
    void *user; /* the session's */
};
DEFINE_LIST(unit_list, struct unit *);

/* The result of compiling a unit's saved text. Valid until the next `settled`, unless retained. */
struct object_file {
    struct unit *unit;
    char *path;                         /* null if the compile failed */
    uint64_t serial;                    /* differs for each compile */
    struct diagnostic_list diagnostics; /* the compiler's errors and warnings */
    bool drafted;                       /* it was compiled before the save */
};
DEFINE_LIST(object_file_list, struct object_file *);

struct edit {
    struct object_file_list objects;
    struct string_list files; /* paths: the changed files */
    bool fresh;               /* the saves since the last `settled` touched it */
};
DEFINE_LIST(edit_list, struct edit *);

struct project_round {
    struct edit_list edits;   /* all that is pending. None is fresh if the saves changed nothing. */
    struct string_list saved; /* paths: the project's files among those saved since the last round */
    uint64_t saved_at, compile_started_at, compiled_at; /* uv_hrtime(); the first is of the newest save */
};

/* All are called from the loop, never from within a project_ function. */
struct project_hooks {
    void *user;
    /* A save has outdated the last round, or a compile has ended. `files` are the paths saved. */
    void (*progress)(void *user, const struct string_list *files, unsigned done, unsigned total);
    /* Every pending unit is compiled. The round is valid until the next `progress` or `settled`. */
    void (*settled)(void *user, const struct project_round *round);
    /* Problems that belong to no save: a broken database, sources newer than the game. */
    void (*notice)(void *user, const struct diagnostic_list *diagnostics);
    /* The database was read again, so a claim that gave null may now succeed. May be null. */
    void (*database_changed)(void *user);
    /* These paths were saved, but belong only to code that is not loaded, such as a plugin's. May be null. */
    void (*dormant)(void *user, const struct string_list *files);
    /* Answers project_await_scan(). */
    void (*scanned)(void *user);
    /* Code has been written on disk, whether or not that is a save. This one may come from within a call. May be null.
     */
    void (*written)(void *user, const char *file);
    /* project_is_preparing(), project_is_scanning() or project_forecast() may have a new answer. May be null. */
    void (*prepared)(void *user);
};

struct project;

/* Never null: a missing or broken database is a notice, and is read again when it changes. */
struct project *project_create(uv_loop_t *loop, const struct project_options *options, struct project_hooks hooks);
void project_destroy(struct project *project);

/* What the debug info of a loaded image says of one of its units. */
struct unit_origin {
    const char *file;      /* resolved */
    const char *directory; /* where the compiler ran */
    const char *producer;  /* DW_AT_producer */
    const char *image;     /* the path of the executable or library */
    struct timespec built; /* the image's modification time: a file that is newer is not what runs */
    const char *symbol;    /* one that the unit defines, if the image holds its file more than once; else null */
};

/* Declares that a unit runs in the game, as it was built. Returns null if there is no command for it. A unit that was
 * released and is claimed again is the same pointer; if it was edited since that build it is pending again. */
struct unit *project_claim(struct project *project, const struct unit_origin *origin);
/* Its image was unloaded. */
void project_release(struct project *project, struct unit *unit);
/* Whether the unit's files differ from what runs. */
bool unit_is_pending(const struct unit *unit);
/* Hurries to learn the headers of all claimed units, without which a unit may not know that it is pending. */
void project_await_scan(struct project *project);

/* Takes note now of what has happened on disk so far. */
void project_drain(struct project *project);
/* Whether a file has a change that `progress` has not told of: it is being written, or waits for the editor's report.
 */
bool project_is_unreported(const struct project *project, const char *file);
/* Whether a file was changed between the build and the game's start, and has not been reloaded since. */
bool project_is_newer(const struct project *project, const char *file);

/* The editor saved these paths. If none is the project's or a new source file, nothing follows. */
void project_saved(struct project *project, const struct string_list *files);
/* Starts a round in which everything pending is fresh, after looking at the disk again. With `all`, every claimed unit
 * is compiled, as one edit. Always ends in `settled`. */
void project_reload(struct project *project, bool all);

/* The editor shows this unsaved text. Compiles it in the background, for a save of the same text to take; nothing is
 * reported. Null, or the file's own text, withdraws the last. Returns false if it is over DRAFT_SIZE_LIMIT. */
bool project_draft(struct project *project, const char *file, const char *text);
/* Appends the paths of the files that have a draft. */
void project_drafted_files(const struct project *project, struct string_list *files);
/* The saves that the drafts make likely, the likeliest first. Appends the objects that one would give, which last until
 * the next turn of the loop; returns false unless all have compiled. */
size_t project_forecast_count(const struct project *project);
bool project_forecast(const struct project *project, size_t index, struct object_file_list *objects);
/* Makes the units that hold `file` pending, to be compiled without optimization, or with their own again. Returns false
 * if there is none; otherwise it ends in `settled`. */
bool project_deoptimize(struct project *project, const char *file, bool enabled);
/* Whether dependencies are still being scanned, or preambles or drafts compiled. */
bool project_is_preparing(const struct project *project);
/* Whether some unit's headers are still unknown, so that one of them may turn out to be newer than the game. */
bool project_is_scanning(const struct project *project);

/* Keeps an object, its file and the texts it was made from past the round. Returns its argument. */
struct object_file *object_file_retain(struct object_file *object);
void object_file_release(struct object_file *object);
/* It has turned out to be unusable, so the next save compiles its unit again even if no text has changed. */
void object_file_distrust(struct object_file *object);
/* The text of one of the project's files as it went into the object, or null. */
const char *object_file_text(const struct object_file *object, const char *file);

/* Puts the paths of the project's files that went into the object, or into its unit's running code, into a map, each
 * under itself. They last as long as the project. Returns false if those of the running code are not all known. */
bool object_file_list_inputs(const struct object_file *object, struct string_set *paths);

/* The object's code runs now. If a newer save came meanwhile, its unit stays pending. */
void project_applied(struct project *project, struct object_file *object, unsigned generation);

enum object_flavor {
    OBJECT_GENERATION, /* as for a save */
    OBJECT_BASELINE,   /* with the build's own code model plus -ffunction-sections, to compare with the image */
};

/* Compiles units outside a round, pending or not: those that an edit drags in. `done` gets a list of struct
 * object_file in the order of `units`, and retains what it keeps. There is one request at a time: another, or
 * project_cancel_compile(), drops the last without a callback. */
void project_compile(struct project *project, const struct unit_list *units, enum object_flavor flavor,
                     void (*done)(void *user, const struct object_file_list *objects), void *user);
void project_cancel_compile(struct project *project);

/* Adds the units that the database lists but no image holds, such as archive members that the linker dropped, whose
 * objects in the build define `symbol`. Their neighbour is `user`. Returns false if there is none. */
bool project_find_spare(struct project *project, const char *symbol, struct unit *user, struct unit_list *units);

/* The unit in the game that is nearest to a file in the tree, or the one that holds it. Null if there is none. */
struct unit *project_nearest_unit(const struct project *project, const char *file);
struct unit *project_unit_holding(const struct project *project, const char *file);
bool unit_is_cxx(const struct unit *unit);

/* Whether its file has been removed. */
bool unit_is_gone(const struct unit *unit);
/* Whether, besides, a header that its running code was made from may have changed. Compiled now, it defines nothing. */
bool unit_is_left_behind(const struct unit *unit);
/* Appends OLD=NEW for each folder that the build's commands give another name in the debug info. The list owns them. */
void project_prefix_maps(const struct project *project, struct string_list *maps);

/* The compiler of a unit, for asking it where its libraries are. */
const char *unit_compiler(const struct unit *unit);
/* Whether the build compiles it with -flto, so that its code may have been inlined into any other unit. */
bool unit_is_link_time_optimized(const struct unit *unit);
/* Whether its saved text exports a C++20 module. */
bool unit_is_module_interface(const struct unit *unit);
/* The text of a file as it ran in `generation` (0 is the build), or null if that is not known. */
const char *project_text(const struct project *project, const char *file, unsigned generation);
/* Whether the file is a source or header of the project, rather than of the system. */
bool project_owns(const struct project *project, const char *file);
