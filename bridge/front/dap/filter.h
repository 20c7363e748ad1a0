/* Keeps Graft's own machinery out of the editor's views: the runtime's thread, and the generations, which lldb lists
 * as modules. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

/* Whether that thread of the game is the runtime's. */
bool filter_is_runtime_thread(int pid, int thread);
/* Whether an event of lldb-dap's is only about a generation. */
bool filter_hides_event(const char *name, const cJSON *body);
/* Removes the runtime's thread from a response to `threads`, and the generations from one to `modules`. */
void filter_response(cJSON *response, int pid);
