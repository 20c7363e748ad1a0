/* Finds the user's tools, and asks a compiler what it is. */
#pragma once

#include "compile/toolchain.h"

#include <stdbool.h>

/* The file that running `name` would start, which the caller frees, or null. Links are not resolved. */
char *tool_find(const char *name);

/* `command` is a program, or words such as "ccache gcc". Returns false, with a sentence that the caller frees, unless
 * it is a gcc or clang that can build a reloadable game. */
bool compiler_examine(const char *command, struct toolchain *facts, char **error);
