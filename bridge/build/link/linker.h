/* Makes a generation out of bound objects. */
#pragma once

#include "base/list.h"
#include "base/process.h"

/* Writes `objects` (of struct buffer) beside `output` and starts ld on them and on `libraries` (of paths). Returns
 * null, with the reason in errno, if they can't be written. `dso_handle` is that of the plugin for which the
 * objects call atexit() and its kin, or 0. */
struct process *linker_start(uv_loop_t *loop, const char *output, const struct buffer_list *objects,
                             const struct string_list *libraries, uint64_t dso_handle, enum process_priority priority,
                             process_callback *done, void *user);
/* Whether `output` is all there. The game would crash in loading one that is cut off. */
bool linker_output_is_whole(const char *output);
/* Removes what linker_start() wrote for that many objects. */
void linker_clean_up(const char *output, size_t object_count);
/* Why it failed, in a sentence that the caller frees. */
char *linker_explain(const struct process_result *result);
