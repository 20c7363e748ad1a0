/* Makes a snippet of what the user has typed. */
#pragma once

#include "program/program.h"

#define CONSOLE_SHAPE "graft_shape" /* a pointer whose target has the expression's type */
#define CONSOLE_BYTES "graft_bytes" /* a copy of its value; in C, for an array, a pointer to it */

/* Whether the text can only be statements. Otherwise it is tried as an expression first. */
bool console_is_statement(const char *text);
/* The caller frees the source. */
char *console_source(const char *text, bool as_expression, bool is_cxx);
/* The unit in whose scope the text makes most sense: the one that defines most of its names. Null if there is none. */
struct live_unit *console_find_scope(struct program *program, const char *text);
