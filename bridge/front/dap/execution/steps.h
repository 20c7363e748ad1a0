/* Stepping through redirections.
 *
 * When lldb steps into a function, it runs to the end of the prologue. A redirected function jumps away before that,
 * and the game would run on for good. So for the length of a Step Into, each function that is the target of a
 * redirection has a breakpoint for the stepping thread. Where those are many, one breakpoint catches all their calls
 * (features/debugger/entry_hooks.h), and only the function that is called gets its own. A step that ends in the runtime
 * is carried on until it is back in the game, and one into graft_guard() is carried on into the function that is
 * guarded.
 */
#pragma once

#include "front/dap/views/frames.h"

struct step;

struct step *step_create(struct adapter *adapter);
/* The loop has to run once more afterwards. */
void step_destroy(struct step *step);
/* lldb has gone. */
void step_forget(struct adapter *adapter);

/* The thread that is being stepped, or 0. */
int step_thread(const struct adapter *adapter);

/* The editor's next, stepIn or stepOut. */
void step_begin(struct adapter *adapter, const cJSON *request);
/* The stepping thread has stopped, for no reason that the user has asked for. Returns whether the step is done. */
bool step_is_done(struct adapter *adapter, const struct frame_position *position, bool at_breakpoint);
/* Makes the game go on after a stop of `thread` that isn't shown, as the step needs if there is one. False if it can't.
 */
bool step_go_on(struct adapter *adapter, int thread);
/* A stop is about to be shown. */
void step_end(struct adapter *adapter);
/* The timer's letter. A step over a call that lasts, such as the game's main loop, must not hold saves for good. */
void step_note_long(struct adapter *adapter);
