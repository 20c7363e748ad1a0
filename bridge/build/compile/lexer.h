/* Walks C or C++ text as the preprocessor first sees it: directives, words and other tokens, with comments and the
 * insides of literals passed over. It expands nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum token_kind {
    TOKEN_END,
    TOKEN_DIRECTIVE, /* from the # up to and with the line break that ends it */
    TOKEN_WORD,      /* an identifier or a number */
    TOKEN_OTHER,     /* a literal, or one character of punctuation */
};

struct token {
    enum token_kind kind;
    const char *start;
    size_t length;
};

struct lexer {
    const char *at;
    bool mid_line; /* a token came before on this line, so # starts no directive */
};

/* The text ends with a NUL. A byte order mark is passed over. */
struct lexer lexer_start(const char *text);
/* Walks the inside of a directive, after its #. Tokens that start past the directive's end are the next line's. */
struct lexer lexer_enter(struct token directive);
struct token lexer_next(struct lexer *lexer);
/* Goes to the next #include among the directives that a text begins with, or returns false. Gives the header's name,
 * which the caller frees, if it stands in quotes; else null. */
bool lexer_next_leading_include(struct lexer *lexer, char **quoted);
bool token_is(struct token token, const char *text);
/* Whether `text` occurs within the token. */
bool token_holds(struct token token, const char *text);
/* Whether the token is one of these characters. */
bool token_is_any(struct token token, const char *characters);
/* 1 for an opening bracket of any kind, -1 for a closing one, otherwise 0. */
int token_nesting(struct token token);
