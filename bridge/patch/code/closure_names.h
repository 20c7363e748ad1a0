/* How compilers name a lambda's class, its closure. Demangled, g++ says `make(int)::{lambda(float)#2}`; clang says that
 * or `make(int)::$_1`. Such a name is a part of the symbol of everything that is made for the closure. */
#pragma once

#include "base/list.h"

#include <stdbool.h>

/* One closure in a demangled name, by offsets. */
struct mention {
    size_t start, own, digits, end; /* of the whole name, of the part after its scope, of its number; and past it all */
    unsigned long number;
};
DEFINE_LIST(mention_value_list, struct mention);

/* A quick test of a mangled name, which errs on the side of yes. */
bool closure_may_be_in(const char *symbol);
/* Appends a struct mention for each closure, in the order of their numbers in the text. Returns how many. */
size_t closure_find_mentions(const char *name, struct mention_value_list *mentions);

/* Gets a closure's demangled name and its number, and gives the number that it is to have. */
typedef unsigned long closure_numbering(void *user, const char *name, unsigned long number);
/* A demangled or a mangled name with other numbers, which the caller frees. The second is null if it can't be read. */
char *closure_renumber_name(const char *name, closure_numbering *numbering, void *user);
char *closure_renumber_symbol(const char *symbol, closure_numbering *numbering, void *user);
