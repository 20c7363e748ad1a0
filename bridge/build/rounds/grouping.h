/* Groups the pending units into edits. Two units are in one edit if they were saved together, or if both use a file
 * whose running text is an older one. */
#pragma once

#include "build/rounds/edits.h"
#include "build/units/unit_set.h"

/* Appends the edits. Each pending unit must have an object. With `as_one`, all count as saved together. */
void grouping_make_edits(struct unit_set *units, bool as_one, struct edit_list *edits);
void grouping_free_edits(struct edit_list *edits);
