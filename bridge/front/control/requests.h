/* Turns a control request into a call of the session. client.h lists the requests. Those that depend on who asks,
 * `subscribe` and those of a debugger, are not here. */
#pragma once

#include "features/restart/restarter.h"
#include "front/session/session.h"

#include <cJSON.h>

/* Returns the reply's body, or null with a sentence in *error that the caller frees. */
cJSON *request_perform(struct session *session, struct restarter *restarter, const char *command,
                       const cJSON *arguments, char **error);
