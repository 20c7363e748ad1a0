/* Finds the reasons why no running call of a function can be resumed, as far as the function as a whole shows them:
 * errors in the parse, code that differs between compilers, and its signature. The readers of statements and
 * expressions add the reasons that they meet. */
#pragma once

#include "source/clang/function/reader.h"

void obstacles_find(struct function_reader *reader);
