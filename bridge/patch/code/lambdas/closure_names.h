/* How compilers name a lambda's class, its closure. Demangled, g++ says `make(int)::{lambda(float)#2}`; clang says that
 * or `make(int)::$_1`. Such a name is a part of the symbol of everything that is made for the closure. */
#pragma once

#include "base/list.h"

#include <stdbool.h>

/* Where a demangled name mentions a closure. All but `number` are offsets into that name. */
struct mention {
    size_t start, end; /* of the closure's whole name */
    size_t own;        /* of the part after its scope */
    size_t digits;     /* of its number */
    unsigned long number;
};
DEFINE_LIST(mention_value_list, struct mention);

/* A quick test of a mangled name, which errs on the side of yes. */
bool closure_may_be_in(const char *symbol);
/* Appends a mention for each closure, ordered by `digits`. Returns how many. */
size_t closure_find_mentions(const char *name, struct mention_value_list *mentions);

/* Gets a closure's demangled name and its number, and gives the number that it is to have. */
typedef unsigned long closure_numbering(void *user, const char *name, unsigned long number);
/* Returns a demangled name with the numbers that `numbering` gives. The caller frees it. */
char *closure_renumber_name(const char *name, closure_numbering *numbering, void *user);
/* Does so for a mangled name. Null if that can't be demangled. */
char *closure_renumber_symbol(const char *symbol, closure_numbering *numbering, void *user);
