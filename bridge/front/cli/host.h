/* The host is the process in which a session lives. This is what `graft run` and `graft attach` both need to be one:
 * an event loop with the session on it, its control socket, the --events file and the lines on standard error. */
#pragma once

#include "front/cli/command.h"
#include "front/control/server.h"
#include "front/session/session.h"

extern const struct command_option host_options[];

struct host {
    uv_loop_t loop;
    const struct command_line *line;
    char *folder; /* the project's */
    struct session *session;
    struct restarter *restarter;
    struct control_server *server;
    struct display *display; /* null with --quiet */
    const char *events_path;
    int events; /* a descriptor, or -1 */
};

/* These two return false with a message that the caller frees. */

/* Even if this fails, deinit the host, after closing any handle that was put on its loop. */
bool host_init(struct host *host, const struct command_line *line, char **error);
/* Creates a session, in place of the current one if there is one. `attach_pid` is as in struct reloader_options. */
bool host_open_session(struct host *host, const char *program, int attach_pid, char **error);

void host_deinit(struct host *host);
/* Runs until the session has told of the game's exit, or until uv_stop(). */
void host_run(struct host *host);
