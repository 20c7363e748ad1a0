/* What the files behind project.h share. In the order of an edit's way:
 *
 *     commands.c     the databases, and the commands in them
 *     choice.c       which of a file's commands made a given image
 *     prefix_maps.c  the names that those commands give to folders
 *     members.c      the units, and whether each is pending
 *     scan.c         which files went into each unit
 *     early.c        the texts of headers, until that is known
 *     files.c        the files that are known and watched
 *     saves.c        what a change on disk, or the editor's report, means
 *     unreported.c   changes on disk that no round has yet
 *     loose.c        source files that no unit holds: new ones, and spares
 *     renames.c      a new file that is an old one under another name
 *     objects.c      one unit's compile, and its result
 *     round.c        compiles all that is pending, and settles
 *     edits.c        groups the pending units
 *     request.c      compiles outside a round
 *     rewritten.c    the same, from a text that the session has changed
 *     texts.c        a unit's command and texts, for the front end
 *     snippet.c      compiles a file that is no unit
 *
 * And ahead of the saves that need them:
 *
 *     ahead.c        has preambles built
 *     drafts.c       the editor's unsaved texts, and what to compile of them
 *     guesses.c      one unit's compile with drafts, and whether a save may take it
 *     twins.c        the compiles that the session is about to ask for */
#pragma once

#include "build/commands/database.h"
#include "build/compile/compiler.h"
#include "build/files/source_file.h"
#include "build/files/watcher.h"
#include "build/project/project.h"

enum role {
    ROLE_IDLE,    /* not in the game: released, or a spare whose code has not been applied */
    ROLE_CLAIMED, /* part of an image */
    ROLE_NEW,     /* a new file on its way in */
    ROLE_ADDED,   /* a new file or spare whose code runs */
};

struct twin {
    struct build *build;
    struct object *object;
    bool is_forecast, expected; /* that the unit's next reload needs one */
    bool asked, was_asked;      /* for the edit that is pending, and for an earlier one */
};

/* A unit, with all that the project knows of it. */
struct member {
    struct unit unit; /* first, so that each converts to the other */
    struct project *project;
    struct source *source;
    struct command *command;
    struct command_list rivals; /* commands: if not empty, any of these may have built it, and `command` is the first */
    struct member *twin;        /* the next unit of the same file */
    enum role role;
    char *image; /* null if it was never claimed */
    char *link;  /* the symbolic link by which its command names its file, or named it once; else null */
    int64_t built;

    struct inputs running; /* what its running code was made from */
    bool scanned;          /* `running` has its headers too */
    struct compile *scan;
    bool deoptimized, runs_deoptimized;
    bool is_edited; /* the user works in this file, so its whole preamble is worth keeping ready */
    bool has_edited_header;

    bool pending;
    bool forced;    /* pending for this round, though nothing changed */
    bool fresh;     /* a save of this round touched it */
    uint64_t batch; /* shared by the pending members that were saved together; 0 for none */
    struct build *build;
    struct object *object; /* its last compile while pending */
    struct twin as_built;
};
DEFINE_LIST(member_list, struct member *);
DEFINE_MAP(member_map, const char *, struct member *);

struct object {
    struct object_file file; /* first */
    unsigned references;
    struct inputs inputs;
    bool deoptimized;
    bool compiler_failed;
    bool outdated; /* by something other than the text of its inputs */
    bool applied;
    bool is_empty; /* it stands for a file that has been removed */
};

/* A source file in a watched folder, or one that the editor saved, that was no known source then. */
struct loose_file {
    char *path;
    bool is_new; /* it appeared after its folder was first watched */
};
DEFINE_LIST(loose_file_list, struct loose_file *);
DEFINE_MAP(loose_file_map, const char *, struct loose_file *);

struct round_state {
    bool open;         /* there are saves, or a request, that have not settled */
    bool progress_due; /* the hook has news */
    bool has_new_saves;
    bool all;
    bool awaits_scan; /* a file was saved that the scan may find to be a header */
    uint64_t batch, batch_ends;
    struct string_list saved; /* paths, owned */
    uint64_t saved_at, compile_started_at;
    unsigned saves, compiled;
    struct project_round settled; /* the last one */
};

DEFINE_MAP(ninja_log_by_number, uint64_t, struct ninja_log *);

struct scan_state {
    struct member_list waiting; /* members whose build files are still to be looked at */
    struct member_list running; /* members that the compiler scans */
    struct member_list failed;  /* members to try again, as their compiler did not work */
    struct ninja_log_by_number ninja_logs;
    struct source_list newer; /* sources that were newer than the game at the start, not yet reported */
    bool urgent;
    bool awaited;     /* the `scanned` hook is due when it ends */
    bool is_end_news; /* the `prepared` hook is due when it ends */
};

/* It never changes: newer text is a new draft. */
struct draft {
    unsigned references;
    char *path;
    struct text *text;
    struct text *base; /* the file's, when it came */
};
DEFINE_LIST(draft_list, struct draft *);

struct guess {
    struct member *member;
    enum object_flavor flavor;
    struct command *command;
    bool deoptimized;
    struct draft_list drafts; /* that it sees, retained */
    struct overlay overlay;
    struct compile *compile; /* null once it has ended */
    struct object *object;   /* null until then, and if it has failed */
    struct footprint footprint;
    uint64_t started_at; /* on the project's clock */
    unsigned tries;
    bool wanted; /* for one pass over the forecasts */
};
DEFINE_LIST(guess_list, struct guess *);

struct draft_state {
    struct draft_list held; /* drafts, the oldest first */
    struct guess_list guesses;
    bool due; /* the guesses are to be brought in line with the drafts, at `due_at` in the loop's time */
    uint64_t due_at;
    bool has_news; /* for the `prepared` hook */
};

DEFINE_MAP(pointer_by_number, uint64_t, void *);
DEFINE_MAP(build_image_by_number, uint64_t, struct build_image *);

struct project {
    uv_loop_t *loop;
    struct project_hooks hooks;
    char *folder, *program, *given_database, *fallback_compiler;
    struct string_list extra_flags, fallback_flags;
    bool watch, has_fallback, in_turn, destroyed;
    int64_t created; /* stamp_now() */
    uint64_t clock;  /* orders writes and compiles; also gives serials and marks */
    uv_timer_t turn; /* all hooks are called from it */
    struct diagnostic_list notices;

    struct compiler *compiler;
    struct number_set identified; /* the compilers that were asked which they are */
    struct database_list databases;
    bool databases_changed, databases_reread;
    struct build_image_by_number images; /* opened during this turn's claims */

    struct watcher *watcher;
    bool watch_failed;
    struct source_map sources; /* by path */
    struct source_map early;   /* the same, for headers that have been read ahead of the scan */
    struct pointer_by_number
        spellings;              /* by a hash of a compiler's spelling: the source, or the project for a system header */
    struct string_map written;  /* the paths changed on disk and not yet taken as saved, owned */
    struct string_map reported; /* the paths that the editor has saved, owned */
    struct source_list writing; /* sources that are open for writing */
    bool lost_events;
    struct loose_file_map loose;
    struct loose_file_list arrivals; /* loose files saved in this round */
    struct string_list dormant;      /* paths, owned: saved files of code that is not loaded, not yet told of */
    unsigned new_folders;

    struct member_list members;
    struct member_map members_by_file; /* the first of each */
    struct member_list pending;
    struct scan_state scan;
    struct round_state round;
    struct request *request;
    struct member_list to_prepare; /* members whose preambles are to be built */
    uint64_t prepare_at;
    struct draft_state drafts;
    bool was_preparing; /* when the hook was last called */
};

/* project.c. Asks for a turn of the loop, in which the work that is due gets done and the hooks are called. */
void project_wake(struct project *project, uint64_t delay_ms);

/* commands.c */
void commands_load(struct project *project);
bool commands_concern(const struct project *project, const char *path);
/* Reads the databases again if they changed, and gives each member its new command. */
void commands_refresh(struct project *project);
/* Appends the command that built a unit; or several, if the evidence can't tell them apart. */
void commands_choose(struct project *project, const struct unit_origin *origin, struct command_list *commands);
/* A claimed unit of a target for which the database lists the file, or null. */
struct member *commands_target_mate(struct project *project, const char *file);
/* The command of a file that is in no image: its own if it is listed, else that of `neighbour`. */
struct command *commands_for_unclaimed(struct project *project, const char *file, const struct member *neighbour);

/* choice.c. Keeps the most likely of the commands. */
void choice_narrow(struct project *project, const struct unit_origin *origin, struct command_list *commands);
/* Decides between a member's rivals by the flags of the other units in its image, if they tell. */
void choice_settle(struct member *member);
/* Reports the doubt that remains. Returns false if it is too great to go on. */
bool choice_report(const struct member *member, struct diagnostic_list *diagnostics);

/* members.c. Takes over the command. */
struct member *member_create(struct project *project, struct source *source, struct command *command);
void member_destroy(struct member *self);
bool member_is_active(const struct member *member);
/* Its file was removed. Its code stays as it runs, and holds no edit back. */
bool member_is_gone(const struct member *member);
/* Whether the source went into its running code or its last compile. */
bool member_uses(const struct member *member, const struct source *source);
/* Works out again whether it is pending, and drops what a change has outdated. */
void member_review(struct member *member);
/* Adds headers to what its running code was made from. */
void member_learn(struct member *member, const struct source_list *sources);
void member_retire(struct member *member);
/* Appends the units whose own file it is, or else those that include it. */
void members_holding(const struct project *project, const char *file, struct member_list *holders);

/* scan.c */
void scan_add(struct member *member);
void scan_remove(struct member *member);
bool scan_is_done(const struct project *project);
/* A save waits for it: the rest runs in the foreground. */
void scan_hurry(struct project *project);
/* Tries again where the compiler did not work. */
void scan_retry(struct project *project);
void scan_advance(struct project *project);
void scan_deinit(struct scan_state *scan);

/* early.c */
void early_read_headers(struct member *member);
/* source_create(), with the first text that was read of the file. */
struct source *early_take(struct project *project, const char *path);

/* files.c. The source at a resolved path, read and watched from now on; null if it can't be read. */
struct source *files_add(struct project *project, const char *path);
/* Appends the project's sources among a compiler's dependencies, each once. Returns false if one of them is missing. */
bool files_resolve(struct project *project, const char *directory, const struct string_list *spelled,
                   struct source_list *sources);
/* Appends the files already in the folder to `found`, which owns them, unless that is null. */
void files_watch(struct project *project, const char *folder, struct string_list *found);
bool files_is_inside(const struct project *project, const char *path);

/* saves.c */
void saves_on_disk_event(void *user, enum watch_event event, const char *path);
/* Takes all that was written on disk as saved. Returns whether any of it matters. */
bool saves_take_written(struct project *project);
/* Looks whether a source was changed unnoticed, and takes that as a save. */
bool saves_check(struct project *project, struct source *source);
bool saves_is_writing(const struct project *project, const struct source *source);

/* loose.c. Whether the name is a source file's, and not a snippet's or a backup's. */
bool loose_could_be_unit(const char *path);
void loose_note(struct project *project, const char *path, bool is_new);
/* Returns whether the save of a file that no active unit uses matters. */
bool loose_saved(struct project *project, const char *path);
/* The database has begun to list the file. */
void loose_listed(struct project *project, const char *path);
/* Makes units of the new files of this round, and unmakes those that turn out to be none. */
void loose_adopt(struct project *project);
struct member *loose_find_neighbour(const struct project *project, const char *path, bool *beside);
/* Makes a unit of a file that is in no image, with the flags of the nearest unit. Null if there is none. */
struct member *loose_enlist_nearest(struct project *project, const char *path);
void loose_dismiss(struct project *project);
void loose_file_destroy(struct loose_file *file);

/* renames.c. Returns whether the new file has taken the place of a unit's own. */
bool renames_follow(struct project *project, const char *path);
/* Notes whether the unit's command names its file by a symbolic link. */
void renames_note_link(struct member *member);
/* Moves the units whose links lead to another file now, or have been replaced by one. Returns whether there are any. */
bool renames_follow_links(struct project *project);
/* Whether a unit has lost a file of this name, as when its folder is moved. */
bool renames_has_namesake(const struct project *project, const char *path);

/* objects.c. The callback owns the object, which is null if a write outdated the compile. */
typedef void build_callback(void *user, struct object *object);
struct build *build_start(struct member *member, enum object_flavor flavor, build_callback *done, void *user);
/* Accepts null. */
void build_cancel(struct build *build);
bool build_is_outdated(const struct build *build);
/* Takes over the result's file and diagnostics. Its inputs are `sources`, as they read with `drafts`. */
struct object *object_from_result(struct member *member, struct compile_result *result,
                                  const struct source_list *sources, const struct draft_list *drafts);
/* From now on, changes to the object's inputs concern its unit. */
void object_enlist(const struct object *object);
void object_release(struct object *object);
bool object_is_current(const struct object *object);
/* Its own, or the same without optimization. The caller releases it. */
struct command *generation_command(const struct member *member);

/* round.c. A save has touched the member: it is fresh, and goes in with all else that was saved at this time. */
void round_touch(struct member *member);
void round_open(struct project *project);
void round_note_saved(struct project *project, const char *path);
void round_advance(struct project *project);
void round_deinit(struct round_state *round);

/* edits.c */
void edits_group(struct project *project, struct edit_list *edits);
void edit_destroy(struct edit *self);

/* request.c */
void request_advance(struct project *project);

/* ahead.c. Notes, as a round settles, which preambles the next saves are likely to need. */
void ahead_plan(struct project *project);
/* The editor shows this file. */
void ahead_note_open(struct project *project, const char *path);
void ahead_advance(struct project *project);

/* drafts.c */
struct draft *draft_retain(struct draft *draft);
void draft_release(struct draft *self);
/* The source's text, if these drafts were saved. */
struct text *drafts_text(const struct draft_list *drafts, const struct source *source);
/* Something has happened that may call for other guesses. */
void drafts_review(struct project *project);
void drafts_drop_saved(struct project *project);
void drafts_advance(struct project *project);
void drafts_deinit(struct draft_state *state);

/* guesses.c */
void guess_start(struct member *member, enum object_flavor flavor, const struct draft_list *drafts);
void guess_destroy(struct guess *self);
/* One that stands for the unit as it would be if these drafts were saved, or null. It may be unfinished, or failed. */
struct guess *guess_find(const struct member *member, enum object_flavor flavor, const struct draft_list *drafts);
/* The object that a compile of the unit would give now, if a guess has it; the caller owns it. Else null. */
struct object *guess_take(struct member *member, enum object_flavor flavor);
void guesses_drop_unwanted(struct project *project);
/* Stops those that would compete with a round; once that has settled, also forgets those that have failed. */
void guesses_give_way(struct project *project, bool has_settled);

/* twins.c */
bool twin_is_expected(struct member *member);
/* Starts on those that this round's reload is likely to ask for. */
void twins_start(struct project *project);
/* That of the saved text, if it is ready. */
struct object *twin_find(struct member *member);
void twin_note_applied(struct member *member);
void twin_drop(struct member *member);
