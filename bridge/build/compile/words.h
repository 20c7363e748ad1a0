/* Splits command lines into words. Nothing is expanded or run: `$HOME` and backticks stay text. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

enum {
    RESPONSE_FILE_LIMIT = 16 << 20, /* bytes, for all the response files of one command */
    RESPONSE_FILE_COUNT = 1000,
    RESPONSE_FILE_DEPTH = 16,
};

enum quoting {
    QUOTING_SHELL,    /* as POSIX sh reads a command */
    QUOTING_RESPONSE, /* as gcc and clang read an @file: a backslash escapes anything, anywhere */
};

/* Appends the words to `words`, which owns them. Returns false if a quote is not closed. */
bool words_split(const char *line, enum quoting quoting, struct string_list *words);

/* Appends the word to the text of a response file. False if it is empty, as clang would leave it out. */
bool words_add_to_response(struct buffer *response, const char *word);

/* Replaces each @FILE by the words in it. Returns null, or what is wrong, which the caller frees. */
char *words_expand_response_files(struct string_list *words, const char *directory);

/* Whether the word fits any of these fnmatch() patterns, which end with null. */
bool word_matches(const char *word, const char *const *patterns);
