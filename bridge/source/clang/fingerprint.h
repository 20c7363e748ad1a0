/* Hashes of syntax trees. See source/function.h. */
#pragma once

#include <clang-c/Index.h>
#include <stdint.h>

struct fingerprint {
    uint64_t tree;
    uint64_t shape; /* without the values of constants */
};

/* The body of a lambda is left out, as it is a function of its own. */
struct fingerprint fingerprint_of(CXCursor cursor);
/* Of all that the project's files declare in the unit, with lambdas, but without the statements of `body`. */
uint64_t fingerprint_surroundings(CXTranslationUnit unit, CXCursor body);
