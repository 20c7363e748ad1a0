/* The connection of a command such as `graft status` to a session in another process: the one named by --pid, or the
 * one of this folder. The functions here block. When one fails it has printed why, and `status` is the exit status
 * to end with. */
#pragma once

#include "base/json.h"
#include "front/cli/command.h"
#include "front/control/client.h"

extern const struct command_option remote_options[];

struct remote {
    uv_loop_t loop;
    struct control_client *client;
    int bridge_pid;
    int status;
    struct json_list events; /* received, and not taken yet */
    bool ended;

    /* The request under way. */
    uv_timer_t deadline;
    bool waiting;
    cJSON *body;
};

/* Deinit it even if this fails. */
bool remote_init(struct remote *remote, const struct command_line *line);
/* Returns the exit status. */
int remote_deinit(struct remote *remote);

/* Takes over `arguments`. Returns the reply's body, which lasts until the next request, or null. */
const cJSON *remote_ask(struct remote *remote, const char *command, cJSON *arguments);
/* After `subscribe`: waits for the next event, which the caller deletes. Null once the session is gone. */
cJSON *remote_next_event(struct remote *remote);
/* After the event `restarting`: waits until the session has ended, and connects to the one that follows it. */
bool remote_await_next_session(struct remote *remote);
