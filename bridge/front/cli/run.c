/* `graft run`: builds the game if asked to, starts it as a shell would, and hosts its session. It lives until the game
 * is gone, and ends with its status. A restart ends the game and the session, and starts new ones. */
#include "front/cli/commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/tools.h"
#include "features/restart/rebuild.h"
#include "front/cli/foreground.h"
#include "front/cli/host.h"

#include <string.h>
#include <termios.h>
#include <unistd.h>

enum {
    QUIT_TIMEOUT_MS = 2000 /* from SIGTERM to SIGKILL */
};

enum phase {
    PHASE_BUILDING,
    PHASE_PLAYING,
    PHASE_RESTARTING
};

struct run {
    struct host host;
    struct foreground child; /* the first build, then the game */
    enum phase phase;
    int status;
    uv_timer_t quit_deadline;
    struct termios terminal; /* as the first game found it */
    bool has_terminal;
};

static char *explain_missing_program(const char *name) {
    bool exists = access(name, F_OK) == 0;
    if (strchr(name, '/'))
        return exists ? string_format("%s is not an executable file.", name)
                      : string_format("There is no program %s. Build the game first, or check the path.", name);
    return exists ? string_format("There is no program %s in PATH. For the one in this folder, write ./%s.", name, name)
                  : string_format("There is no program %s in PATH. Give the path of the game.", name);
}

static void on_quit_overdue(uv_timer_t *timer) {
    struct run *run = timer->data;
    kill(run->child.pid, SIGKILL);
}

/* SDL turns SIGTERM into a request to quit, so a game may get to restore the display. */
static void on_session_event(void *user, const struct event *event) {
    struct run *run = user;
    if (event->kind != EVENT_RESTARTING || !run->child.pid)
        return;
    run->phase = PHASE_RESTARTING;
    run->child.interrupted = false;
    kill(run->child.pid, SIGTERM);
    uv_timer_start(&run->quit_deadline, on_quit_overdue, QUIT_TIMEOUT_MS, 0);
}

/* The functions that start something return null, or why they can't in a sentence that the caller frees. */
static char *start_program(struct run *run, const char *program, char **arguments) {
    char *resolved = path_resolve(NULL, program), *problem = NULL;
    bool is_open = host_open_session(&run->host, resolved, 0, &problem);
    free(resolved);
    if (!is_open)
        return problem;
    events_listen(session_events(run->host.session), on_session_event, run);
    struct string_list variables = {0};
    reloader_environment(session_reloader(run->host.session), getenv("LD_PRELOAD"), &variables);
    int error = foreground_start(&run->child, program, arguments, &variables, NULL);
    list_deinit(&variables, free);
    return error ? string_format("Can't start %s: %s.", program, strerror(error)) : NULL;
}

static char *start_game(struct run *run) {
    char **arguments = run->host.line->operands.items;
    char *program = tool_find(arguments[0]);
    char *problem = program ? start_program(run, program, arguments) : explain_missing_program(arguments[0]);
    run->phase = PHASE_PLAYING;
    free(program);
    return problem;
}

static char *start_build(struct run *run, const char *command) {
    struct string_list arguments = {0};
    rebuild_add_arguments(command, &arguments);
    int error =
        foreground_start(&run->child, arguments.items[0], arguments.items, &(struct string_list){0}, run->host.folder);
    list_deinit(&arguments, free);
    return error ? string_format("Can't start the build: %s.", strerror(error)) : NULL;
}

/* A game that plays in the terminal may have been ended with the echo off. The settings are restored only while
 * graft is the foreground job. */
static void restore_terminal(const struct run *run) {
    if (run->has_terminal && tcgetpgrp(STDIN_FILENO) == getpgrp())
        tcsetattr(STDIN_FILENO, TCSANOW, &run->terminal);
}

static void on_child_ended(void *user, int status) {
    struct run *run = user;
    uv_timer_stop(&run->quit_deadline);
    run->status = status;
    if (run->phase == PHASE_PLAYING || (run->phase == PHASE_RESTARTING && run->child.interrupted)) {
        reloader_game_exited(session_reloader(run->host.session), status);
        return;
    }
    if (run->phase == PHASE_RESTARTING)
        restore_terminal(run);
    char *problem = run->phase == PHASE_BUILDING && status
                        ? string_format("The build ended with status %d, so the game was not started.", status)
                        : start_game(run);
    if (problem) {
        run->status = command_fail(problem);
        uv_stop(&run->host.loop);
    }
}

static int play(struct run *run) {
    foreground_init(&run->child, &run->host.loop, on_child_ended, run);
    uv_timer_init(&run->host.loop, &run->quit_deadline);
    run->quit_deadline.data = run;
    run->has_terminal = tcgetattr(STDIN_FILENO, &run->terminal) == 0;
    const char *build = command_line_value(run->host.line, "build");
    char *problem = build ? start_build(run, build) : start_game(run);
    if (!problem)
        host_run(&run->host);
    uv_close((uv_handle_t *)&run->quit_deadline, NULL);
    foreground_deinit(&run->child);
    return problem ? command_fail(problem) : run->status;
}

static int run_game(const struct command_line *line) {
    struct run run = {0};
    char *error = NULL;
    int status = host_init(&run.host, line, &error) ? play(&run) : command_fail(error);
    host_deinit(&run.host);
    return status;
}

const struct subcommand run_command = {
    .name = "run",
    .operands = "-- PROGRAM [ARGS]",
    .min_operands = 1,
    .takes_program = true,
    .summary = "start a game, and reload each source that is saved",
    .details = "Starts the game, watches its sources, and reloads each save. Outcomes go to\n"
               "standard error. Ends with the game's status, or 128 + N after signal N.",
    .options = {host_options},
    .run = run_game,
};
