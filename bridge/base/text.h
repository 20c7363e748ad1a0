/* Characters, lines and columns of UTF-8 text, as editors count them. */
#pragma once

#include <stddef.h>
#include <wchar.h>

/* Has the C library read UTF-8, whatever the user's locale. Call it once, at the start of the process. */
void text_use_utf8(void);

/* Decodes the character at `text`, and returns its length. A stray byte is one character, WEOF. */
size_t text_character(const char *text, wint_t *character);
/* The text after its byte order mark, if it has one. */
const char *text_skip_mark(const char *text);
/* The start of a line, counted from 1, or "" past the end. */
const char *text_find_line(const char *text, int line);
/* Turns a column in bytes into one in UTF-16 units. Both count from 1. */
int text_utf16_column(const char *line, int in_bytes);
