/* Follows an expression outwards from the variable that it begins with, to tell which part of the variable it reads
 * or sets. */
#pragma once

#include "source/clang/function/expressions.h"

/* Adds an access if the node is a variable, `this`, or a member of `this`. */
void accesses_read(struct function_reader *reader, const struct node *node, int32_t statement);
