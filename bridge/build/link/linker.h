/* Runs ld to make a generation, the shared object of one reload, out of objects that are bound to the game. */
#pragma once

#include "base/list.h"
#include "base/process.h"

/* Writes `objects` beside `output` and starts ld on them and on the paths in `libraries`. Returns
 * null, with the reason in errno, if they can't be written. `dso_handle` is that of the plugin for which the
 * objects call atexit() and its kin, or 0. */
struct process *linker_start(uv_loop_t *loop, const char *output, const struct buffer_list *objects,
                             const struct string_list *libraries, uint64_t dso_handle, enum process_priority priority,
                             process_callback *done, void *user);
/* Whether `output` is all there. The game would crash in loading one that is cut off. */
bool linker_output_is_whole(const char *output);
/* Removes what linker_start() wrote for that many objects. */
void linker_clean_up(const char *output, size_t object_count);
/* Why ld failed, in a sentence that the caller frees. */
char *linker_explain(const struct process_result *result);
