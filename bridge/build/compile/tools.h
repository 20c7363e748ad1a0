/* Finds the user's tools, and asks a compiler what it is. */
#pragma once

#include "build/compile/command.h"
#include "build/compile/toolchain.h"

#include <stdbool.h>

/* The file that running `name` would start, which the caller frees, or null. Links are not resolved. */
char *tool_find(const char *name);

/* `command` is a program, or words such as "ccache gcc". Returns false, with a sentence that the caller frees, unless
 * it is a gcc or clang that can build a reloadable game. */
bool compiler_examine(const char *command, struct toolchain *facts, char **error);
/* Appends the words that run a command on its source, to be followed by what it should make. The list owns them. */
void compiler_add_arguments(const struct command *command, struct string_list *arguments);
/* Whether the source compiles to no function and no variable, as when all of it is for another system. */
bool compiler_finds_nothing(const struct command *command);
