/* Turns text typed in the console into the source of a snippet.
 *
 * To print an expression, Graft needs its type and its address. The source declares a static named
 * CONSOLE_TYPE_VARIABLE as a pointer to the expression's type, which the compiler thereby records in the debug info.
 * The snippet hands the value's address to the runtime while temporaries are still alive, unless the type is void. */
#pragma once

#include "base/list.h"

#define CONSOLE_TYPE_VARIABLE "graft_result_type"

/* True if the text is empty or ends with a semicolon. Any other text may be an expression or a statement. */
bool console_is_statement(const char *text);
/* The source of a snippet that runs the text. The caller frees it. */
char *console_source(const char *text, bool as_expression, bool is_cxx);
/* Adds the identifiers in the text, except for those of members. One that is called ends in "(". The caller frees
 * them. */
void console_list_names(const char *text, struct string_list *names);
