/* How DAP says that a request has failed. */
#pragma once

#include "report/json_edit.h"

/* A DAP response that says `request` has failed. */
cJSON *message_failure(const cJSON *request, const char *reason);
/* Why a response is a failure, whichever way it says so. Never null. */
const char *message_reason(const cJSON *response);
