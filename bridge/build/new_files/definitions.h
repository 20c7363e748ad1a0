/* Guesses from a file's text which functions and variables it gives to other files. It expands no macros, so it only
 * picks files that are worth compiling; their objects have the last word. */
#pragma once

#include "base/list.h"

enum {
    FUNCTIONS_COMPARED = 8 /* to tell whether one file is a copy of another */
};

bool text_defines(const char *text, const char *name);
/* Appends the names, which `names` owns, of up to `limit` functions that no other file of a program can define too. */
void text_unique_functions(const char *text, size_t limit, struct string_list *names);
/* The last identifier in the name of a C++ symbol, or a copy of a C symbol. The caller frees it. */
char *symbol_identifier(const char *symbol);
