/* Drives a session through its control socket, whether it lives in this process or another.
 *
 * On the socket, a request is {command, arguments}. Each gets one reply, {body} or {error}, in order. An event is the
 * object of docs/protocol.md.
 *
 *     command           arguments         body
 *     subscribe                           a status. Events follow, `status` included; `ready` is not repeated.
 *     status                              a status
 *     saving, saved     files
 *     draft             file, text
 *     reload            all, build
 *     restart                             The session ends after the event `restarting`, and a new one follows.
 *     undo, redo
 *     eval              file or text, scope -> id
 *     goTo              generation
 *     module            name, enabled
 *     retry             id (all if absent)
 *     deoptimize        file, enabled
 *
 * Give files as absolute paths. front/control/debug_requests.h lists the further requests of a debugger. */
#pragma once

#include <cJSON.h>
#include <uv.h>

/* Called from the loop, and never after control_client_destroy(), which any callback may call. Either may be null. */
struct control_client_hooks {
    void *user;
    /* The event lasts for the call. */
    void (*event)(void *user, const cJSON *event);
    /* The session is gone. Requests that were waiting have had their error. */
    void (*ended)(void *user);
};

/* Has either `body`, an object that lasts for the call, or `error`, a sentence for the user. */
typedef void control_reply(void *user, const cJSON *body, const char *error);

struct control_client;

/* `bridge_pid` is the process that the session lives in: getpid(), or an answer from discovery.h. Returns null, with
 * a message that the caller frees. */
struct control_client *control_client_create(uv_loop_t *loop, int bridge_pid, struct control_client_hooks hooks,
                                             char **error);
/* Requests that are waiting get no callback. Accepts null. */
void control_client_destroy(struct control_client *client);

/* Takes over `arguments`, which may be null, as may `reply`. Calls back once, from the loop, even after `ended`. */
void control_request(struct control_client *client, const char *command, cJSON *arguments, control_reply *reply,
                     void *user);
