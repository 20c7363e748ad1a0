/* Makes and reads DAP responses that report a failure, and fills in what lldb-dap leaves out of its own. */
#pragma once

#include "base/json.h"

/* A DAP response that says `request` has failed. */
cJSON *response_failure(const cJSON *request, const char *reason);
/* The reason in a failed response, from whichever of DAP's two places has it. Never null. */
const char *response_reason(const cJSON *response);
/* Gives a response of lldb-dap 19's the members that DAP requires. */
void response_complete(cJSON *response);
