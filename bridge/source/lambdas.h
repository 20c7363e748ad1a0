/* The answer to QUESTION_LAMBDAS: the lambdas in the question's texts, each file's in the order of its text.
 *
 * An excerpt is a row of tokens with a space after each, so that comments and layout don't count. Macros are not
 * expanded in it. */
#pragma once

#include "base/list.h"

#include <stdint.h>

enum {
    TABLE_LAMBDAS = 0 /* of struct lambda */
};

struct lambda {
    uint32_t file;    /* a string: resolved */
    uint32_t line;    /* as in debug info: within a macro's call, that of the macro's name */
    uint32_t offset;  /* in its file */
    uint32_t depth;   /* how many lambdas of the same line it lies in */
    uint32_t context; /* an excerpt of its statement up to it; if a macro makes it, through the first argument */
    uint32_t body;    /* an excerpt of itself, or of the call of the macro that makes it */
};
DEFINE_LIST(const_lambda_list, const struct lambda *);
