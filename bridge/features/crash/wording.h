/* Puts a crash, and what is done about it, into words. The caller frees each text. */
#pragma once

#include "features/crash/choice.h"

/* A function's name as messages write it: "update()". */
char *wording_function(const char *name);
/* A phrase such as "Division by zero". */
char *wording_cause(const struct scene *scene);
/* A sentence on what has been done, for a diagnostic. `all_objects` is for a guarded call. */
char *wording_outcome(const struct choice *choice, bool all_objects);
/* A sentence on what Continue will do. */
char *wording_prediction(const struct scene *scene, const struct choice *choice, bool all_objects);
