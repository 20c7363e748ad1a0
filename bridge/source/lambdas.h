/* The answer to QUESTION_LAMBDAS: the lambdas in the question's texts, each file's in the order of its text.
 *
 * An excerpt is a row of tokens with a space after each, so that comments and layout don't count. Macros are not
 * expanded in it. */
#pragma once

#include "base/list.h"

struct lambda {
    uint32_t file;    /* a string: a resolved path */
    uint32_t line;    /* as debug info gives it: inside a macro call, the line of the macro's name */
    uint32_t offset;  /* in its file */
    uint32_t depth;   /* how many lambdas of the same line it lies in */
    uint32_t context; /* an excerpt of the statement up to the lambda, or through a macro's first argument */
    uint32_t body;    /* an excerpt of the lambda, or of the macro call that expands to it */
};
DEFINE_LIST(lambda_list, struct lambda);
DEFINE_LIST(const_lambda_list, const struct lambda *);
