/* Turns typed text into a snippet, and finds the file in whose scope it makes most sense.
 *
 * The compiler works out an expression's type, and leaves it in the debug info as what the static CONSOLE_SHAPE points
 * at. The snippet hands the value's address to the runtime, while temporaries are still alive. An expression of type
 * void has no such call. */
#pragma once

#include "program/program.h"

#define CONSOLE_SHAPE "graft_shape"

/* If not, it may be either. */
bool console_is_statement(const char *text);
/* The caller frees it. */
char *console_source(const char *text, bool as_expression, bool is_cxx);
/* The reloadable unit that defines most of the text's names. Null if there is none at all. */
struct live_unit *console_find_scope(struct program *program, const char *text);
