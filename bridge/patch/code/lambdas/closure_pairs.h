/* Decides which lambda of the new text is which of the old. */
#pragma once

#include "patch/code/lambdas/closures.h"

/* Takes the closures of one scope in two versions. Sets `partner` in those that are the same lambda, edited or not, and
 * have the same captures and parameters. */
void closures_pair(const struct plan *plan, const struct closure_list *olds, const struct closure_list *news,
                   struct diagnostic_list *diagnostics);
