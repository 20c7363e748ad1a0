/* The capabilities that the editor and lldb-dap announce. DAP trusts an editor to send only requests that the
 * adapter supports, but lldb-dap 19 aborts at a request that it doesn't know, and the game would end with it. So
 * only requests that lldb-dap is known to support are forwarded. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

/* From the arguments of `initialize`: why this editor can't be served, or null. */
const char *capabilities_check_editor(const cJSON *arguments);
/* Adds what lldb-dap announces to `*known`, which starts as null, and makes `announced` what the editor is told. */
void capabilities_take(cJSON **known, cJSON *announced);
/* Whether a request may be forwarded to an lldb-dap with these capabilities. */
bool capabilities_allow(const cJSON *known, const char *command);
