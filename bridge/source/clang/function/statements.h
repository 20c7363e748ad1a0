/* Lists a function's statements. A statement gets children only if its parts have places of their own in the text,
 * which is not so inside a macro call. */
#pragma once

#include "source/clang/function/reader.h"

void statements_read(struct function_reader *reader);
/* Appends a statement with the fingerprint of `cursor`, and with no children so far. Returns its index. */
int32_t statement_add(struct function_reader *reader, CXCursor cursor, int32_t parent, struct statement statement);
