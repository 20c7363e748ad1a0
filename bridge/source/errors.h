/* The answer to QUESTION_ERRORS: what libclang could not make sense of, although the game's own compiler may have.
 * The syntax tree is incomplete at those places. */
#pragma once

#include "base/list.h"

struct parse_error {
    uint32_t file; /* a string: a resolved path, or empty for an error in the arguments */
    uint32_t line, column;
    uint32_t message; /* a string */
};
DEFINE_LIST(parse_error_list, struct parse_error);
