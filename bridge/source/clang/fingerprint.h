/* Fingerprints: hashes of syntax trees, which tell whether an edit has changed what a piece of code means.
 * source/function.h says what they leave out. */
#pragma once

#include <clang-c/Index.h>
#include <stdint.h>

struct fingerprint {
    uint64_t tree;
    uint64_t shape; /* without the values of constants */
};

/* The body of a lambda is left out, as it is a function of its own. */
struct fingerprint fingerprint_of(CXCursor cursor);
/* A hash of all that the project's files declare in the unit, except for the statements of `body`. The lambdas and
 * statics inside `body` do count. */
uint64_t fingerprint_surroundings(CXTranslationUnit unit, CXCursor body);
