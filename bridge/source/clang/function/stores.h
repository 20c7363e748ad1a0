/* Splits an initializer or an assignment into one store for each scalar that it sets, so that an edit to one of them
 * leaves the others alone. */
#pragma once

#include "source/clang/function/reader.h"

void stores_read_initializer(struct function_reader *reader, CXCursor variable, int32_t statement);
/* Adds nothing unless the expression is a plain assignment. */
void stores_read_assignment(struct function_reader *reader, CXCursor expression, int32_t statement);
