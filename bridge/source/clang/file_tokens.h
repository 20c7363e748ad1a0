/* The tokens of one file of a parsed unit, without its comments and directives. Macros are not expanded. */
#pragma once

#include <clang-c/Index.h>
#include <stdbool.h>
#include <stddef.h>

struct file_token {
    unsigned start, end; /* offsets */
    CXTokenKind kind;
};

struct file_tokens {
    CXFile file;
    const char *text;
    struct file_token *items;
    size_t count;
};

void file_tokens_init(struct file_tokens *tokens, CXTranslationUnit unit, CXFile file);
/* For the unit's main file. */
void file_tokens_init_main(struct file_tokens *tokens, CXTranslationUnit unit);
void file_tokens_deinit(struct file_tokens *tokens);

/* The index of the first token that starts at the location or after it. A location inside a macro's expansion counts
 * as that of the macro call. */
size_t file_tokens_find(const struct file_tokens *tokens, CXSourceLocation location);
/* The next three accept an index past the end. */
bool file_tokens_is(const struct file_tokens *tokens, size_t index, const char *spelling);
/* Whether the token is a one-character punctuator among `characters`. */
bool file_tokens_is_any(const struct file_tokens *tokens, size_t index, const char *characters);
/* 1 for an opening bracket, -1 for a closing one, otherwise 0. */
int file_tokens_nesting(const struct file_tokens *tokens, size_t index);
/* The index that follows the last semicolon or brace before this token, or 0. */
size_t file_tokens_statement_start(const struct file_tokens *tokens, size_t index);
