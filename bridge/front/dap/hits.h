/* What happens when a thread reaches one of the editor's breakpoints. lldb tests conditions. Counting hits and logging
 * are done here, because one breakpoint is several in lldb, and its count must outlast them. */
#pragma once

#include "front/dap/frames.h"

/* Null is valid. */
bool hits_condition_is_valid(const char *hit_condition);

/* Counts and logs for the breakpoints where the thread is. Returns an array with the ids of those that stop it, which
 * the caller deletes. `stepping` says that the thread may have stopped whatever their conditions are. */
cJSON *hits_take(struct adapter *adapter, const struct spot *spot, bool stepping);
