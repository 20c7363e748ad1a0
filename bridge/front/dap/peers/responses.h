/* The form of DAP's responses. */
#pragma once

#include "base/json.h"

/* A DAP response that says `request` has failed. */
cJSON *response_failure(const cJSON *request, const char *reason);
/* Why a response is a failure, whichever way it says so. Never null. */
const char *response_reason(const cJSON *response);
/* Gives a response of lldb-dap 19's the members that DAP requires. */
void response_complete(cJSON *response);
