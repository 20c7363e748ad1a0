/* Turns typed text into a snippet.
 *
 * The compiler works out an expression's type, and leaves it in the debug info as what the static CONSOLE_SHAPE points
 * at. The snippet hands the value's address to the runtime, while temporaries are still alive. An expression of type
 * void has no such call. */
#pragma once

#include "base/list.h"

#define CONSOLE_SHAPE "graft_shape"

/* If not, it may be either. */
bool console_is_statement(const char *text);
/* The caller frees it. */
char *console_source(const char *text, bool as_expression, bool is_cxx);
/* Adds the names that could be the game's own: not those of members. One that is called ends in "(". */
void console_list_names(const char *text, struct string_list *names);
