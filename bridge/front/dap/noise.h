/* Keeps what is Graft's own out of the editor's views: the runtime's thread, and the generations as modules. */
#pragma once

#include <cJSON.h>
#include <stdbool.h>

/* Whether that thread of the game is the runtime's. */
bool noise_is_thread(int pid, int thread);
/* Whether an event of lldb-dap's is only about a generation. */
bool noise_is_event(const char *name, const cJSON *body);
/* Takes them out of a response to `threads` or `modules`. */
void noise_remove(cJSON *response, int pid);
