/* Looks up what the pause planner asks about running functions (struct call_sources), for one reload or undo.
 *
 * The planner can't wait while the game stands still. So where an answer is not at hand, the front end is asked in the
 * background, and the planner tries again at another pause. */
#pragma once

#include "reload/steps/inputs.h"

struct inquiry;

/* `inputs` is null for an undo or a redo. `answered` is called when an answer that was lacking has come. */
struct inquiry *inquiry_create(const struct reload_context *context, struct reload_inputs *inputs,
                               void (*answered)(void *user), void *user);
/* Accepts null. */
void inquiry_destroy(struct inquiry *inquiry);
struct call_sources inquiry_sources(struct inquiry *inquiry);
