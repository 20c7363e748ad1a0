/* What the Itanium C++ ABI says of classes with virtual functions or virtual bases. */
#pragma once

#include "binary/types/type.h"

/* Whether a virtual call that was compiled for one class finds the same function in the other. */
bool type_same_virtuals(const struct type *a, const struct type *b);
/* Whether a class has a vptr and no other data, its virtual bases aside. */
bool type_is_only_vptr(const struct type *type);
/* For the reader: adds the virtual bases of its bases to a class whose members have been read, and places them all. */
void type_place_virtual_bases(struct type *type);
