/* C++ names as the source writes them. The caller frees the results. */
#pragma once

/* Null unless `symbol` is a mangled name. */
char *demangle(const char *symbol);
/* A copy of `text` in which each mangled name is written out. */
char *demangle_words(const char *text);
