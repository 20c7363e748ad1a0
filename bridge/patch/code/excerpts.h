/* Pieces of the user's C++ text, for what the debug info doesn't say. An excerpt is a row of tokens with a space after
 * each, so that comments and layout don't count. The caller frees it. */
#pragma once

#include "build/compile/lexer.h"
#include "patch/code/plan.h"

/* The text of a file in a generation, from the start of a line on. Null for a library's file, or if it is not known. */
const char *excerpt_source(const struct plan *plan, struct location location, unsigned generation);
/* Whether `word` is among the tokens of the first line of `text`. */
bool excerpt_line_has(const char *text, const char *word);
/* The first line. */
char *excerpt_line(const char *text);
/* The statement that starts on the first line. If that is a macro's call, with the body that follows it. */
char *excerpt_statement(const char *text);
/* What follows `name` in its declaration on the first line, without array bounds and the bodies of lambdas. If a macro
 * made the declaration, that is the whole line. */
char *excerpt_initializer(const char *text, const char *name);
/* Whether an initializer is missing, or made of literals alone. */
bool excerpt_is_literal(const char *initializer);
/* The start of the line that defines `owner::name`, or null. */
const char *excerpt_find_member(const char *text, const char *owner, const char *name);
