/* Turns a control request into a call of the session. client.h lists the requests. Those that keep state for one
 * client are elsewhere: `subscribe` in server.c, and a debugger's in debug_requests.h. */
#pragma once

#include "features/restart/restarter.h"
#include "front/session/session.h"

#include <cJSON.h>

/* Returns the reply's body, or null with a sentence in *error that the caller frees. */
cJSON *request_perform(struct session *session, struct restarter *restarter, const char *command,
                       const cJSON *arguments, char **error);
