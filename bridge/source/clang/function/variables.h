/* Lists a function's parameters and locals, and takes their declarations apart. In `const char *name = "x",
 * buffer[8];` the specifiers are `const char`, and the first declarator is `*name`. */
#pragma once

#include "source/clang/function/reader.h"

void variables_read_parameters(struct function_reader *reader);
/* Adds the locals of a declaration, each with a child of `statement`. */
void variables_read_declaration(struct function_reader *reader, CXCursor declaration, int32_t statement);
/* Whether a declaration has locals, and not only types or statics. */
bool variables_are_declared_by(CXCursor declaration);
/* NONE if the declaration is none of the function's variables. */
int32_t variable_index(const struct function_reader *reader, CXCursor declaration);
