/* Deals with what an edit takes out of the set-up. A statement that has run can't be taken back, and a local that is
 * gone or has an unrelated new type loses its value. The user is warned of both, or the edit is refused. */
#pragma once

#include "patch/frames/setup/edit.h"

/* Adds to the set-up's diagnostics, and notes in its record what has run but is no longer in the text. */
void setup_check_removals(const struct setup_edit *edit, struct setup *setup);
