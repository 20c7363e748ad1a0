/* Finds the innermost function or lambda around a place in a file. */
#pragma once

#include "source/answer.h"

#include <clang-c/Index.h>

/* A location in a file. For a location that comes from a macro, that of the macro call. */
struct position {
    CXFile file;
    unsigned line, column, offset;
};

struct position position_of(CXSourceLocation location);

struct found_function {
    CXCursor cursor;
    CXCursor body; /* the null cursor if nothing was found */
    struct span span;
    uint32_t top; /* where the outermost declaration around it begins */
};

/* `file` stands for the range's file. */
struct found_function function_find(CXTranslationUnit unit, CXFile file, struct text_range range);
/* Whether the position is inside the definition of any function. It walks the whole unit, which is slow. */
bool function_exists_at(CXTranslationUnit unit, struct position at);
