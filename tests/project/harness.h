/* Drives a project with no game behind it: real files, inotify and compilers, and the test in the session's place.
 *
 * Its compiler is a script around the variant's, which logs each command. While tools/hold exists, a command that
 * contains that file's text first waits for harness_release(). */
#pragma once

#include "build/project/project.h"
#include "report/diagnostic.h"
#include "support/rig.h"

struct harness {
    struct rig *rig;
    struct project_options options; /* to change before harness_open() */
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
void harness_init(struct harness *harness, struct rig *rig);
void harness_deinit(struct harness *harness);

/* Writes build/compile_commands.json for `files` ("a.c b.c"). */
void harness_list(struct harness *harness, const char *files, const char *flags);
/* File times advance in ticks of a few milliseconds. After this, all that was written so far is in the past. */
void harness_await_next_tick(void);
/* Takes the present as the time of the build. */
void harness_mark_built(struct harness *harness);
/* Does that unless it was done, creates the project, and claims `files`. */
void harness_open(struct harness *harness, const char *files);
/* harness_list(), harness_open() and harness_rest(). */
void harness_start(struct harness *harness, const char *files, const char *flags);
struct unit *harness_claim(struct harness *harness, const char *file, const char *image);

/* Writes the file and, if the project doesn't watch, reports it. */
void harness_save(struct harness *harness, const char *name, const char *text);
/* Runs the loop once, waiting a few milliseconds at most. Fails the test if it has gone on too long. */
void harness_turn(struct harness *harness);
/* Runs the loop until no scan or preamble is under way. */
void harness_rest(struct harness *harness);
/* Runs the loop until a command is held; and lets such commands go on. */
void harness_await_held(struct harness *harness);
void harness_release(struct harness *harness);

/* Waits for the next round, which must read so: an edit is its units in brackets, sorted, with ! after one that failed;
 * a fresh edit is followed by a star. For example "[a.c! b.c] [c.c]*". */
void expect_round(struct harness *harness, const char *expected);
/* Applies every edit of the round that compiled. */
void harness_apply(struct harness *harness);
struct object_file *harness_object(struct harness *harness, const char *name);
/* Links the unit's object with a main() that prints `int value(void)`, and runs it. */
const char *harness_value(struct harness *harness, const char *name);
/* How many logged commands contain `part`. */
int harness_commands(struct harness *harness, const char *part);
/* Each as "code file:line:column-line:column", on a line of its own. */
const char *harness_places(struct harness *harness, const struct diagnostic_list *diagnostics);
