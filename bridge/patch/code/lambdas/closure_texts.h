/* Finds the source text of a closure's lambda, and tells whether an edit has touched it. */
#pragma once

#include "patch/code/lambdas/closures.h"

/* Whether the file is unchanged from its start through the lambda's first line, or from that line to its end. Also true
 * if the text is known in neither version. */
bool closure_keeps_place(const struct plan *plan, const struct closure *old, const struct closure *fresh);
/* Whether a running closure would lose its place in that sense if its file had this text. */
bool closure_is_in_edit(const struct plan *plan, const struct closure *closure, const char *text);
/* Sets `context` and `body` in the closures of one scope. Adds an error if the front end has a problem. */
void closures_read_texts(const struct plan *plan, const struct closure_list *scope,
                         struct diagnostic_list *diagnostics);
