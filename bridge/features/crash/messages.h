/* Puts a crash, and what is done about it, into words. The caller frees each text. */
#pragma once

#include "features/crash/action.h"

/* A function's name as messages write it: "update()". */
char *describe_function(const char *name);
/* A phrase such as "Division by zero". */
char *describe_cause(const struct crash_context *crash);
/* A sentence on what has been done, for a diagnostic. `all_objects` says that a guarded call is skipped for every
 * object. */
char *describe_outcome(const struct crash_action *action, bool all_objects);
/* A sentence on what the debugger's Continue will do. */
char *describe_prediction(const struct crash_context *crash, const struct crash_action *action, bool all_objects);
