/* Decides at which point a call goes from its old code to its destination.
 *
 * A point is exact if the passes of the loops that the call is in would have come to the same with the new text. Any
 * other point is taken only when the call doesn't come to an exact one: its pass so far is then treated as set-up. */
#pragma once

#include "patch/calls/examination.h"

/* Adds a transfer for the call, or the traps that lead it to a point, or a need, or a warning. */
void resume_point_find(struct examination *examination, struct examined_call *examined);
