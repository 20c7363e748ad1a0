/* What happens when a thread reaches one of the editor's breakpoints. lldb tests conditions. Hit counts and log
 * messages are handled here, because one breakpoint of the editor is several in lldb, and its count must outlast
 * them. */
#pragma once

#include "front/dap/frames.h"

/* Whether the text is a hit condition such as "5", ">= 5" or "% 2". Null is valid. */
bool hit_condition_is_valid(const char *hit_condition);

/* Counts and logs for the breakpoints where the thread is. Returns an array with the ids of those that stop it, which
 * the caller deletes. `stepping` says that the thread may have stopped whatever their conditions are. */
cJSON *hit_actions_run(struct adapter *adapter, const struct frame_position *position, bool stepping);
