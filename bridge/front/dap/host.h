/* The session of the game that is being debugged. On a launch it lives in this process; on an attach, in the
 * `graft run` that started the game or in a `graft attach` of its own. Either way the adapter is a client of its
 * control socket, and its events go to the inbox. */
#pragma once

#include "base/list.h"
#include "front/dap/inbox.h"

#include <uv.h>

struct host;

/* These take the arguments of the DAP request, and return null with a message that the caller frees. */
struct host *host_create(uv_loop_t *loop, struct inbox *inbox, const cJSON *arguments, char **error);
struct host *host_attach(uv_loop_t *loop, struct inbox *inbox, const cJSON *arguments, int pid, char **error);
/* Accepts null. */
void host_destroy(struct host *host);

/* A string among those arguments; null if it is absent or empty. */
const char *host_text_setting(const cJSON *arguments, const char *name);
/* The project's folder, resolved. The caller frees it. */
char *host_folder(const cJSON *arguments);

/* After host_create(): has the session build with the `build` in these arguments, and then send `restarting`. Returns
 * null, or why not in a sentence that the caller frees. */
char *host_restart(struct host *host, const cJSON *arguments);
/* After host_create(): see reloader_environment(). */
void host_environment(const struct host *host, const char *preload, struct string_list *variables);
/* The game has ended. When this returns, the inbox has all events up to then. Accepts null. */
void host_game_exited(struct host *host, int status);

/* Turns the loop until the session has answered. Takes over `arguments`, which may be null. Returns the body, which the
 * caller deletes, or null with a sentence in *error unless that is null. A null host gives such an error. */
cJSON *host_ask(struct host *host, const char *command, cJSON *arguments, char **error);
/* The same, where the answer doesn't matter. */
void host_tell(struct host *host, const char *command, cJSON *arguments);
