/* The session of the game that is being debugged. On a launch it lives in this process; on an attach, in the
 * `graft run` that started the game or in a `graft attach` of its own. Either way the adapter is a client of its
 * control socket, and its events go to the inbox. */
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

/* After session_client_create(): has the session build with the `build` in these arguments, and then send `restarting`.
 * Returns null, or why not in a sentence that the caller frees. */
char *session_client_restart(struct session_client *self, const cJSON *arguments);
/* After session_client_create(): see reloader_environment(). */
void session_client_environment(const struct session_client *self, const char *preload, struct string_list *variables);
/* The game has ended. When this returns, the inbox has all events up to then. Accepts null. */
void session_client_game_exited(struct session_client *self, int status);

/* Turns the loop until the session has answered. Takes over `arguments`, which may be null. Returns the body, which the
 * caller deletes, or null with a sentence in *error unless that is null. A null host gives such an error. */
cJSON *session_client_ask(struct session_client *self, const char *command, cJSON *arguments, char **error);
/* The same, where the answer doesn't matter. */
void session_client_tell(struct session_client *self, const char *command, cJSON *arguments);
