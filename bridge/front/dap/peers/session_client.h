/* The adapter's connection to the Graft session of the game that is being debugged.
 *
 * After a launch, the session lives in this process. After an attach, it lives in the `graft run` that started the
 * game, or in a `graft attach` that is started for the purpose. Either way the adapter is a client of the session's
 * control socket, and the session's events go to the message queue. */
#pragma once

#include "base/list.h"
#include "front/dap/peers/message_queue.h"

#include <uv.h>

struct session_client;

/* These take the arguments of the DAP request, and return null with a message that the caller frees. */
struct session_client *session_client_create(uv_loop_t *loop, struct message_queue *queue, const cJSON *arguments,
                                             char **error);
struct session_client *session_client_attach(uv_loop_t *loop, struct message_queue *queue, const cJSON *arguments,
                                             int pid, char **error);
/* Accepts null. */
void session_client_destroy(struct session_client *self);

/* Only for a launch: has the session run the `build` in these arguments, and then send `restarting`. Returns null,
 * or why not in a sentence that the caller frees. */
char *session_client_restart(struct session_client *self, const cJSON *arguments);
/* Only for a launch: see reloader_environment(). */
void session_client_environment(const struct session_client *self, const char *preload, struct string_list *variables);
/* Tells the session that the game has ended. When this returns, all earlier events are in the queue. Accepts null. */
void session_client_game_exited(struct session_client *self, int status);

/* Sends a control request, and runs the loop until the session has answered. Takes over `arguments`, which may be
 * null. Returns the body, which the caller deletes, or null with a sentence in *error unless `error` is null. A null
 * `self` gives such an error. */
cJSON *session_client_ask(struct session_client *self, const char *command, cJSON *arguments, char **error);
/* As session_client_ask(), for a request whose answer doesn't matter. */
void session_client_tell(struct session_client *self, const char *command, cJSON *arguments);
