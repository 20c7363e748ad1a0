/* Turns a build's command, which may be gcc's, into arguments for libclang. */
#pragma once

#include "build/compile/command.h"

/* Appends strings that `arguments` owns. The file is not among them. */
void arguments_for_clang(const struct command *command, bool is_preprocessed, struct string_list *arguments);
