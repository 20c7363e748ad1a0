/* Goes through the expressions of one statement, and lists the variables that they use, their effects, and the calls
 * that follow from those. */
#pragma once

#include "source/clang/function/reader.h"

/* An expression, with the chain of those around it, which libclang doesn't give. */
struct node {
    CXCursor cursor;
    const struct node *parent;
    size_t index; /* among its siblings */
    bool is_conditional, is_in_lambda, is_in_sizeof;
};

/* Reads all that is under `cursor`. `root` is the statement's whole expression or initializer, or the null cursor. */
void expressions_read(struct function_reader *reader, CXCursor cursor, CXCursor root, int32_t statement);
/* Whether it holds a call or an assignment, outside the bodies of lambdas. */
bool expression_has_effects(CXCursor cursor);
/* Whether it is =, a compound assignment, ++ or --. */
bool expression_is_assignment(CXCursor cursor);
