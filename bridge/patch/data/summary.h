/* Tells the user what a migration has done, as in "enemy 8 → 12 bytes: added armor; 40 objects moved". */
#pragma once

#include "patch/data/roots.h"

/* Appends a sentence for each edited type or variable, and warns of renamed and uninitialized fields. `counts` has the
 * number of converted objects for each of the first `type_count` conversions. */
void summary_write(const struct roots *roots, const uint64_t *counts, size_t type_count, struct buffer *summary,
                   struct diagnostic_list *diagnostics);
