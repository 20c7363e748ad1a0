/* Decides which code a call that is under way is to go on in.
 *
 * For a reload that is the plan's function, which has to have been compiled as a continuation. For an undo or a redo it
 * is the function of that generation, which is a continuation already, or else is the code that the call began with. */
#pragma once

#include "patch/calls/examination.h"

/* Whether the call should run other code than it does. If so, sets destination.function, which stays null if the edit
 * removes the function. */
bool destination_differs(struct examination *examination, struct examined_call *examined);
/* Fills in the facts, and the rest of the destination as far as it is at hand. False if the call can't go on now. */
bool destination_find_code(struct examination *examination, struct examined_call *examined);
/* Whether the destination lacks this point of the old text, but could be compiled with it. */
bool destination_could_have(const struct examined_call *examined, const struct pairing *pairing, struct point old);
/* For a call whose destination has none of these points. Asks for a continuation that has, or else leaves the call
 * behind. `offset` is where the call is in its old text. */
void destination_request_points(struct examination *examination, const struct examined_call *examined,
                                const struct point_list *points, uint32_t offset);
