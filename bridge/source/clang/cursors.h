/* Small questions about cursors (libclang's nodes of the syntax tree), locations and types, for which libclang has no
 * single call. */
#pragma once

#include "source/answer.h"

#include <clang-c/Index.h>

DEFINE_LIST(cursor_list, CXCursor);

/* The caller clears the list. */
struct cursor_list cursor_children(CXCursor cursor);
/* These two give the null cursor if there is no such child. */
CXCursor cursor_child(CXCursor cursor, size_t index);
CXCursor cursor_last_child(CXCursor cursor);
/* Goes inside parentheses, implicit conversions, and copies that only move bytes. */
CXCursor cursor_unwrap(CXCursor cursor);
/* Whether it calls the defaulted copy or move constructor or assignment of a type that has no destructor. */
bool cursor_only_copies(CXCursor cursor);
bool cursor_is_named(CXCursor cursor, const char *name);
/* Returns false unless the cursor is an integer constant. */
bool cursor_evaluate_integer(CXCursor cursor, int64_t *value);

/* The offset of a location in its file. For a location in the body of a macro, that of the macro call. */
uint32_t location_offset(CXSourceLocation location);
struct span span_of_range(CXSourceRange range);
/* The line that line markers and #line give to a location. */
unsigned presumed_line(CXSourceLocation location);

/* The next three dispose of the string. The caller frees the copy that take_string() returns. */
char *take_string(CXString string);
uint32_t answer_take_string(struct answer *answer, CXString string);
uint64_t hash_string(uint64_t seed, CXString string);
uint64_t hash_number(uint64_t seed, uint64_t number);

/* The canonical type, in which typedefs are resolved. */
CXType cursor_type(CXCursor cursor);
bool clang_type_is_array(CXType type);
bool clang_type_is_number(CXType type);
bool clang_type_is_reference(CXType type);
/* What an array holds, through all its dimensions. Any other type is returned as it is. */
CXType clang_type_element(CXType type);
/* False only if the type is known to have no destructor that does anything. */
bool clang_type_may_have_destructor(CXType type);
/* A hash of the type's name. For an anonymous type, it doesn't depend on the line. */
uint64_t clang_type_hash(uint64_t seed, CXType type);
