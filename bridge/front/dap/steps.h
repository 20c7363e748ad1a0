/* Makes Step Over, Step Into and Step Out work across reloaded code and the runtime.
 *
 * When lldb steps into a function, it runs to the end of the prologue. A reloaded function jumps to its new code
 * before that, so the game would run on for good. Therefore, for the length of a Step Into, the new code of each
 * reloaded function has a breakpoint for the stepping thread. If those functions are many, one breakpoint catches
 * all their calls (features/debugger/entry_hooks.h), and only the function that is called gets its own.
 *
 * A step that ends in the runtime is carried on until it is back in the game, and a step into graft_guard() is
 * carried on into the function that is guarded. */
#pragma once

#include "front/dap/frames.h"

struct step;

struct step *step_create(struct adapter *adapter);
/* The loop has to run once more afterwards. */
void step_destroy(struct step *step);
/* Drops the step without a word to lldb, as when that has ended. */
void step_forget(struct adapter *adapter);

/* The thread that is being stepped, or 0. */
int step_thread(const struct adapter *adapter);

/* The editor's next, stepIn or stepOut. */
void step_begin(struct adapter *adapter, const cJSON *request);
/* The stepping thread has stopped, for no reason that the user has asked for. Returns whether the step is done. */
bool step_is_done(struct adapter *adapter, const struct frame_position *position, bool at_breakpoint);
/* Resumes the game after a stop of `thread` that isn't shown, in the way that the step needs if there is one.
 * Returns false if that fails. */
bool step_go_on(struct adapter *adapter, int thread);
/* A stop is about to be shown, which ends the step. Removes the step's breakpoints. */
void step_end(struct adapter *adapter);
/* The step has taken long, so saves are no longer queued. Otherwise a step over a call such as the game's main loop
 * would hold them for good. */
void step_note_long(struct adapter *adapter);
