/* The answer to QUESTION_ERRORS: what libclang could not make sense of, although the game's own compiler may have. The
 * syntax tree is incomplete there. Other answers carry the same table, to tell how far they can be trusted. */
#pragma once

#include <stdint.h>

enum {
    TABLE_ERRORS = 0 /* of struct parse_error */
};

struct parse_error {
    uint32_t file; /* a string: resolved, or empty for an error in the arguments */
    uint32_t line, column;
    uint32_t message; /* a string */
};
