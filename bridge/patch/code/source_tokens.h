/* Reads pieces of the user's source, for what the debug info doesn't say, such as whether an initializer was edited.
 *
 * This is a lexer and no parser. It doesn't expand macros, and guesses from brackets where a statement ends. A piece is
 * returned as its tokens with a space after each, so that comments and layout don't count. The caller frees it. */
#pragma once

#include "build/compile/lexer.h"
#include "patch/code/plan.h"

/* The text of a file in a generation, from the start of the location's line on. The plan's texts own it. Null for a
 * library's file, or if the text is not known. */
const char *plan_source_at(const struct plan *plan, struct location location, unsigned generation);
/* Whether `word` is among the tokens of the first line of `text`. */
bool source_tokens_line_has(const char *text, const char *word);
/* The tokens of the first line. */
char *source_tokens_of_line(const char *text);
/* The tokens of the statement that starts on the first line. A macro's call includes the body that follows it. */
char *source_tokens_of_statement(const char *text);
/* The tokens that follow `name` in its declaration on the first line, without array bounds and the bodies of lambdas.
 * If a macro has made the declaration, so that the line lacks `name`, all the tokens of the line. */
char *source_tokens_of_initializer(const char *text, const char *name);
/* Whether a result of source_tokens_of_initializer() is empty, or made of literals alone. */
bool source_tokens_are_literal(const char *initializer);
/* The start of the line in `text` that defines `owner::name`, or null. */
const char *source_tokens_find_member(const char *text, const char *owner, const char *name);
