/* The blocks of C++ arrays, which hold more than their elements. */
#pragma once

#include "data/migration.h"

/* Whether the block holds the elements of a std::vector. */
bool is_vector_storage(const struct inventory *inventory, const struct region *block);
/* How many of the block's bytes hold objects, rather than a std::vector's spare capacity. */
uint64_t size_in_use(const struct inventory *inventory, const struct region *block);

/* If the block is a cookie followed by elements of this type, and `address` is that of the first element, shrinks the
 * region to the elements and returns true. */
bool cookie_cut_off(struct region *block, const struct wire_type *type, uint64_t address);
/* For a pointer that leads to no region: refuses if it leads to a cookie. Nothing points at a real cookie, so the block
 * must be something else. */
void cookie_check_pointer(struct migration *migration, uint64_t address);
/* Refuses if delete[] would look for a cookie that the block doesn't have, or the reverse. */
void cookie_check_block(struct migration *migration, const struct region *block);
