/* Lets other processes of the same user drive a session. Whoever creates a session starts one of these, which listens
 * on reloader_folder()/control and makes the session known to discovery.h. client.h lists the requests. */
#pragma once

#include "features/restart/restarter.h"
#include "front/session/session.h"

struct control_server;

/* Returns null, with a message that the caller frees. */
struct control_server *control_server_create(uv_loop_t *loop, struct session *session, struct restarter *restarter,
                                             char **error);
/* Call it before session_destroy(). Clients still get what was sent to them, if the loop runs on. Accepts null. */
void control_server_destroy(struct control_server *server);
