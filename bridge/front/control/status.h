/* A session's status as the JSON of docs/protocol.md. */
#pragma once

#include "front/session/session.h"

#include <cJSON.h>

cJSON *status_to_json(const struct session_status *status);
