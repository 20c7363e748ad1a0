/* Answers graft_open_function(): from a function pointer to the place of its definition in the saved text.
 *
 * The debug info gives a line in the text that was compiled. The file may have moved on since, by an edit that has not
 * gone in or that was undone, so the line is followed from the compiled text to the saved one. */
#pragma once

#include "reload/parts/context.h"

/* Emits EVENT_OPEN, or a notice that the function has no source. */
void open_function(const struct reload_context *context, uint64_t address);
