/* `graft attach`: hosts a session for a game that runs already. The game is not graft's child, so its end is found by
 * looking, and its status is what it gave to exit(). Ending graft leaves the game running. */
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
    LOOK_INTERVAL_MS = 100,
    STOP_SIGNAL_COUNT = 3
};

struct attachment {
    struct host host;
    int pid;
    bool stays; /* once nothing can be reloaded, for whoever has started it to ask why */
    int status;
    uv_timer_t look;
    uv_signal_t stop[STOP_SIGNAL_COUNT];
};

static void on_look(uv_timer_t *timer) {
    struct attachment *attachment = timer->data;
    if (system_has_ended(attachment->pid)) {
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
    uv_timer_init(loop, &attachment->look);
    attachment->look.data = attachment;
    uv_timer_start(&attachment->look, on_look, LOOK_INTERVAL_MS, LOOK_INTERVAL_MS);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        uv_signal_init(loop, &attachment->stop[i]);
        uv_signal_start(&attachment->stop[i], on_stop, stop_signals[i]);
    }
    host_run(&attachment->host);
    uv_close((uv_handle_t *)&attachment->look, NULL);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&attachment->stop[i], NULL);
}

/* Why no session can attach, or null. */
static char *find_obstacle(int pid) {
    if (system_has_ended(pid))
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

/* Takes over `error`, which is null for success. */
static int report_start(int descriptor, char *error) {
    if (descriptor) {
        dprintf(descriptor, "%s\n", error ? error : "ok");
        close(descriptor);
    }
    return error ? command_fail(error) : EXIT_SUCCESS;
}

static int attach(const struct call *call) {
    struct attachment attachment = {.pid = call_number(call, "a process id", call->operands.items[0])};
    const char *ready_text = call_value(call, "ready-fd");
    int ready = ready_text ? call_number(call, "a descriptor", ready_text) : 0;
    if (!attachment.pid || (ready_text && !ready))
        return EXIT_WRONG_CALL;
    if (ready && fcntl(ready, F_SETFD, FD_CLOEXEC) != 0)
        return call_reject(call, "The descriptor %d is not open.", ready);
    char *error = find_obstacle(attachment.pid);
    if (error)
        return report_start(ready, error);
    char *link = game_file_path(attachment.pid, ""), *program = path_resolve(NULL, link);
    bool started = host_init(&attachment.host, call, &error) &&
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
    .least = 1,
    .most = 1,
    .summary = "reload saves into a game that runs already",
    .details = "Does what `graft run` does, for a game that runs already and was built with\n"
               "`graft build`. Ends when the game does. Ctrl-C leaves the game running.",
    .options = {host_options, options},
    .run = attach,
};
