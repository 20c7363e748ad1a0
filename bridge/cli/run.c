/* `graft run`: starts the game as a shell would, and hosts its session until it ends.
 *
 * The game shares graft's terminal and process group, so Ctrl-C and Ctrl-Z reach it by themselves. A signal that is
 * sent to graft alone is passed on. Either way graft lives until the game is gone, and ends with its status. The game
 * is started with posix_spawn, because libuv's spawn would undo what the caller has set up, such as nohup. */
#include "cli/commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "cli/host.h"
#include "doctor/tools.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct run {
    struct host host;
    pid_t game; /* 0 unless it runs */
    int status;
    sigset_t caller_mask;
    int signals; /* a descriptor */
    uv_poll_t signal_watch;
    uv_signal_t child_watch;
};

static void on_signal(uv_poll_t *watch, int status, int events) {
    (void)status, (void)events;
    struct run *run = watch->data;
    for (struct system_signal signal; system_take_signal(run->signals, &signal);) {
        bool from_keyboard = signal.from_kernel && signal.number != SIGHUP;
        if (run->game && !from_keyboard && signal.sender != run->game)
            kill(run->game, signal.number);
    }
}

static void on_child_changed(uv_signal_t *watch, int number) {
    (void)number;
    struct run *run = watch->data;
    int status;
    if (!run->game || waitpid(run->game, &status, WNOHANG) != run->game)
        return;
    run->game = 0;
    run->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    session_game_exited(run->host.session, run->status);
}

/* This comes before any thread is started, since a thread that doesn't block a signal would die of it. */
static void catch_signals(struct run *run) {
    static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++)
        sigaddset(&set, forwarded[i]);
    sigprocmask(SIG_BLOCK, &set, &run->caller_mask);
    run->signals = system_open_signals(&set);
}

static bool sets_variable(const struct list *variables, const char *variable) {
    size_t size = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], variable, size) == 0)
            return true;
    return false;
}

/* Returns 0 or an errno value. */
static int start_game(struct run *run, const char *program, char **arguments) {
    struct list environment = {0};
    session_environment(run->host.session, getenv("LD_PRELOAD"), &environment);
    for (char **variable = environ; *variable; variable++)
        if (!sets_variable(&environment, *variable))
            list_push(&environment, string_copy(*variable));
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &run->caller_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(&run->game, program, NULL, &attributes, arguments, (char **)environment.items);
    posix_spawnattr_destroy(&attributes);
    list_deinit(&environment, free);
    return error;
}

static int play(struct run *run, const char *program, char **arguments) {
    uv_poll_init(&run->host.loop, &run->signal_watch, run->signals);
    uv_signal_init(&run->host.loop, &run->child_watch);
    run->signal_watch.data = run->child_watch.data = run;
    uv_poll_start(&run->signal_watch, UV_READABLE, on_signal);
    uv_signal_start(&run->child_watch, on_child_changed, SIGCHLD);
    int error = start_game(run, program, arguments);
    if (!error)
        host_run(&run->host);
    uv_close((uv_handle_t *)&run->signal_watch, NULL);
    uv_close((uv_handle_t *)&run->child_watch, NULL);
    return error ? command_fail(string_format("Can't start %s: %s.", program, strerror(error))) : run->status;
}

static char *explain_missing_program(const char *name) {
    bool exists = access(name, F_OK) == 0;
    if (strchr(name, '/'))
        return exists ? string_format("%s is not an executable file.", name)
                      : string_format("There is no program %s. Build the game first, or check the path.", name);
    return exists ? string_format("There is no program %s in PATH. For the one in this folder, write ./%s.", name, name)
                  : string_format("There is no program %s in PATH. Give the path of the game.", name);
}

static int run_game(const struct call *call) {
    char **arguments = (char **)call->operands.items;
    char *program = tool_find(arguments[0]);
    if (!program)
        return command_fail(explain_missing_program(arguments[0]));
    char *resolved = path_resolve(NULL, program), *error = NULL;
    struct run run = {0};
    catch_signals(&run);
    int status = host_init(&run.host, call, resolved, 0, &error) ? play(&run, program, arguments) : command_fail(error);
    host_deinit(&run.host);
    close(run.signals);
    free(resolved);
    free(program);
    return status;
}

const struct subcommand run_command = {
    .name = "run",
    .operands = "-- PROGRAM [ARGS]",
    .least = 1,
    .takes_program = true,
    .summary = "start a game, and reload each source that is saved",
    .details = "Starts the game, watches its sources, and reloads each save. Outcomes go to\n"
               "standard error. Ends with the game's status, or 128 + N after signal N.",
    .options = {host_options},
    .run = run_game,
};
