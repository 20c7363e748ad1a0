/* The bridge's side of build/preload/overlay.c, the library that shows a compiler unsaved texts and traces the files
 * that it opens. The two meet in a folder, which holds the texts, the trace and a link to the library. */
#pragma once

#include "build/compile/compiler.h"
#include "build/compile/workspace.h"

/* Makes the folder STEM.overlay and returns its path, or null on failure. A null overlay gives a trace alone. */
char *overlay_folder_create(const char *stem, const struct overlay *overlay);
/* Removes the folder and frees its path. Accepts null. */
void overlay_folder_destroy(char *folder);

/* Changes a compiler's environment so that it uses the folder. */
void overlay_folder_set_variables(const char *folder, const struct overlay *overlay, struct string_list *environment);
/* Adds the trace of a compile of `command` to the result's footprint. Returns whether the trace can be trusted: above
 * all, it must show the compiler opening `input`. */
bool overlay_folder_read_trace(const char *folder, const struct workspace *workspace, const struct command *command,
                               const char *input, struct compile_result *result);
