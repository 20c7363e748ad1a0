/* `graft attach`: hosts a session for a game that runs already. The game is not graft's child, so its end is found
 * by polling, and its status is what it gave to exit(). Ending graft leaves the game running. */
#include "front/cli/commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "front/cli/host.h"
#include "front/control/discovery.h"
#include "game/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    POLL_INTERVAL_MS = 100,
    STOP_SIGNAL_COUNT = 3
};

struct attachment {
    struct host host;
    int pid;
    bool stays; /* keep running when nothing can be reloaded, so that the starter can ask why */
    int status;
    uv_timer_t poll;
    uv_signal_t stop[STOP_SIGNAL_COUNT];
};

static void on_poll(uv_timer_t *timer) {
    struct attachment *attachment = timer->data;
    if (game_has_ended(attachment->pid)) {
        uv_timer_stop(timer);
        reloader_game_exited(session_reloader(attachment->host.session), -1);
    } else if (reloader_is_cut_off(session_reloader(attachment->host.session)) && !attachment->stays) {
        attachment->status = EXIT_FAILURE;
        uv_stop(timer->loop);
    }
}

static void on_stop(uv_signal_t *watch, int number) {
    (void)number;
    uv_stop(watch->loop);
}

static void follow(struct attachment *attachment) {
    static const int stop_signals[STOP_SIGNAL_COUNT] = {SIGHUP, SIGINT, SIGTERM};
    uv_loop_t *loop = &attachment->host.loop;
    uv_timer_init(loop, &attachment->poll);
    attachment->poll.data = attachment;
    uv_timer_start(&attachment->poll, on_poll, POLL_INTERVAL_MS, POLL_INTERVAL_MS);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        uv_signal_init(loop, &attachment->stop[i]);
        uv_signal_start(&attachment->stop[i], on_stop, stop_signals[i]);
    }
    host_run(&attachment->host);
    uv_close((uv_handle_t *)&attachment->poll, NULL);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&attachment->stop[i], NULL);
}

/* Why no session can attach, or null. */
static char *find_obstacle(int pid) {
    if (game_has_ended(pid))
        return string_format("There is no process %d.", pid);
    char *error = NULL;
    int bridge = discovery_find_by_pid(pid, &error);
    free(error);
    if (bridge)
        return string_format("Process %d runs under Graft already. Use it with `graft status --pid %d`.", pid, pid);
    if (!discovery_game_listens(pid))
        return string_format(
            "Process %d does not have Graft's runtime in it, or is another user's. Build the game with "
            "`graft build -- COMMAND`, or start it with `graft run`.",
            pid);
    return NULL;
}

/* Tells the --ready-fd descriptor, if there is one, how the start went. Takes over `error`, which is null for
 * success. */
static int report_start(int descriptor, char *error) {
    if (descriptor) {
        dprintf(descriptor, "%s\n", error ? error : "ok");
        close(descriptor);
    }
    return error ? command_fail(error) : EXIT_SUCCESS;
}

static int attach(const struct command_line *line) {
    struct attachment attachment = {.pid = command_line_number(line, "a process id", line->operands.items[0])};
    const char *ready_text = command_line_value(line, "ready-fd");
    int ready = ready_text ? command_line_number(line, "a descriptor", ready_text) : 0;
    if (!attachment.pid || (ready_text && !ready))
        return EXIT_USAGE;
    if (ready && fcntl(ready, F_SETFD, FD_CLOEXEC) != 0)
        return command_line_reject(line, "The descriptor %d is not open.", ready);
    char *error = find_obstacle(attachment.pid);
    if (error)
        return report_start(ready, error);
    char *link = game_file_path(attachment.pid, ""), *program = path_resolve(NULL, link);
    bool started = host_init(&attachment.host, line, &error) &&
                   host_open_session(&attachment.host, program, attachment.pid, &error);
    attachment.stays = ready != 0;
    attachment.status = report_start(ready, started ? NULL : error);
    if (started)
        follow(&attachment);
    host_deinit(&attachment.host);
    free(program);
    free(link);
    return attachment.status;
}

static const struct command_option options[] = {
    {"ready-fd", "N", "write `ok`, or why it can't attach, to descriptor N"},
    {0},
};

const struct subcommand attach_command = {
    .name = "attach",
    .operands = "PID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "reload saves into a game that runs already",
    .details = "Does what `graft run` does, for a game that runs already and was built with\n"
               "`graft build`. Ends when the game does. Ctrl-C leaves the game running.",
    .options = {host_options, options},
    .run = attach,
};
