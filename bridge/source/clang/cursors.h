/* Small questions about cursors and types that libclang has no single call for. */
#pragma once

#include "base/list.h"

#include <clang-c/Index.h>
#include <stdbool.h>
#include <stdint.h>

struct cursors {
    CXCursor *items; /* the caller frees it */
    size_t count;
};

struct cursors cursor_children(CXCursor cursor);
/* The null cursor if there is none. */
CXCursor cursor_child(CXCursor cursor, size_t index);
CXCursor cursor_last_child(CXCursor cursor);
/* Goes inside parentheses, implicit conversions, and copies that only move bytes. */
CXCursor cursor_unwrap(CXCursor cursor);
/* Whether it is a call of a constructor or an assignment operator of a plain struct. */
bool cursor_only_copies(CXCursor cursor);
bool cursor_is_named(CXCursor cursor, const char *name);

/* These dispose of the string. */
uint64_t hash_string(uint64_t seed, CXString string);
char *take_string(CXString string);
uint64_t hash_number(uint64_t seed, uint64_t number);

DEFINE_LIST(cursor_list, CXCursor);

CXType cursor_type(CXCursor cursor);
bool clang_type_is_array(CXType type);
bool clang_type_is_number(CXType type);
bool clang_type_is_reference(CXType type);
/* What an array holds, through all its dimensions. */
CXType clang_type_element(CXType type);
/* False only if it is known to have none that does anything. */
bool clang_type_may_have_destructor(CXType type);
/* A hash of its name, without the place that libclang gives for a type that has none. */
uint64_t clang_type_hash(uint64_t seed, CXType type);
