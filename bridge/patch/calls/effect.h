/* Finds edits that would leave the running game as it is.
 *
 * If all that an edit changes is what a running call can't take, then a plain "reloaded" would be untrue. Most
 * functions may be called again, and the event says so. main() is not, so the edit is refused: it stays pending, and
 * goes in with the next save that does change something. */
#pragma once

#include "patch/calls/examination.h"

/* Whether the new text differs from the old only in statements that the call has been through. */
bool effect_is_same_ahead(const struct syntax *old, struct point old_point, const struct syntax *new,
                          struct point new_point);
/* Once all calls have been examined: adds the refusal, or sets the findings' idle function. */
void effect_check(struct examination *examination);
