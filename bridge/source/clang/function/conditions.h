/* Writes a simple condition in postfix form, so that the bridge can tell which branch a running call has taken
 * there. */
#pragma once

#include "source/clang/function/reader.h"

/* Adds nothing unless the condition is made of integer constants and parameters. */
void conditions_read(struct function_reader *reader, CXCursor condition, int32_t statement);
