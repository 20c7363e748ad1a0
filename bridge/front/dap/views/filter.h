/* Keeps what is Graft's own out of the editor's views: the runtime's thread, and the generations as modules. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

/* Whether that thread of the game is the runtime's. */
bool filter_is_runtime_thread(int pid, int thread);
/* Whether an event of lldb-dap's is only about a generation. */
bool filter_hides_event(const char *name, const cJSON *body);
/* Takes them out of a response to `threads` or `modules`. */
void filter_response(cJSON *response, int pid);
