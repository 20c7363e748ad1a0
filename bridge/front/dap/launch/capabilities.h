/* What the two ends say that they can do. DAP leaves it to an editor to keep to an adapter's capabilities, but lldb-dap
 * 19 aborts at a request that it doesn't know, and the game would end with it. So only known ones are passed on. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

/* From the arguments of `initialize`: why this editor can't be served, or null. */
const char *capabilities_check_editor(const cJSON *arguments);
/* Adds what lldb-dap announces to `*known`, which starts as null, and makes `announced` what the editor is told. */
void capabilities_take(cJSON **known, cJSON *announced);
bool capabilities_allow(const cJSON *known, const char *command);
