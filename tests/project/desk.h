/* Drives a project with no game behind it: real files, inotify and compilers, and the test in the session's place.
 *
 * Its compiler is a script around the variant's, which logs each command. While tools/hold exists, a command that
 * contains that file's text first waits for desk_release(). */
#pragma once

#include "build/project/project.h"
#include "report/diagnostic.h"
#include "support/rig.h"

struct desk {
    struct rig *rig;
    struct project_options options; /* to change before desk_open() */
    uv_loop_t loop;
    uv_timer_t tick;
    struct project *project;
    struct timespec built;
    struct unit_list units; /* those claimed, in order */

    const struct project_round *round; /* the last, until the next is awaited */
    uint64_t deadline;
    unsigned rounds, rounds_taken, generation, database_changes;
    struct diagnostic_list notices;
};

/* The project watches the disk, unless the variant is DAP. */
void desk_init(struct desk *desk, struct rig *rig);
void desk_deinit(struct desk *desk);

/* Writes build/compile_commands.json for `files` ("a.c b.c"). */
void desk_list(struct desk *desk, const char *files, const char *flags);
/* File times advance in ticks of a few milliseconds. After this, all that was written so far is in the past. */
void desk_await_next_tick(void);
/* Takes the present as the time of the build. */
void desk_mark_built(struct desk *desk);
/* Does that unless it was done, creates the project, and claims `files`. */
void desk_open(struct desk *desk, const char *files);
/* desk_list(), desk_open() and desk_rest(). */
void desk_start(struct desk *desk, const char *files, const char *flags);
struct unit *desk_claim(struct desk *desk, const char *file, const char *image);

/* Writes the file and, if the project doesn't watch, reports it. */
void desk_save(struct desk *desk, const char *name, const char *text);
/* Runs the loop once, waiting a few milliseconds at most. Fails the test if it has gone on too long. */
void desk_turn(struct desk *desk);
/* Runs the loop until no scan or preamble is under way. */
void desk_rest(struct desk *desk);
/* Runs the loop until a command is held; and lets such commands go on. */
void desk_await_held(struct desk *desk);
void desk_release(struct desk *desk);

/* Waits for the next round, which must read so: an edit is its units in brackets, sorted, with ! after one that failed;
 * a fresh edit is followed by a star. For example "[a.c! b.c] [c.c]*". */
void expect_round(struct desk *desk, const char *expected);
/* Applies every edit of the round that compiled. */
void desk_apply(struct desk *desk);
struct object_file *desk_object(struct desk *desk, const char *name);
/* Links the unit's object with a main() that prints `int value(void)`, and runs it. */
const char *desk_value(struct desk *desk, const char *name);
/* How many logged commands contain `part`. */
int desk_commands(struct desk *desk, const char *part);
/* Each as "code file:line:column-line:column", on a line of its own. */
const char *desk_places(struct desk *desk, const struct diagnostic_list *diagnostics);
