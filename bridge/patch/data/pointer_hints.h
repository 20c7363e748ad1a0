/* Guesses from names what a pointer is for: whether it marks the end of an array, or holds the elements of a generic
 * container. The runtime uses the guess where the types allow two readings of an address. It can be wrong. */
#pragma once

#include "binary/types/type.h"

/* The wire_hint flags for a pointer of this name, which is a member of `holder` unless that is null. */
unsigned pointer_hints(const char *name, const struct type *holder);
