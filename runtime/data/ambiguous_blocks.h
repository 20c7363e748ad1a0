/* Guesses about blocks whose pointers don't settle their type. */
#pragma once

#include "data/migration.h"

/* The changed type that a block evidently has, given a pointer to `part` at this offset in it. Null if there is
 * none. */
const struct wire_type *evident_type(const struct migration *migration, const struct region *block,
                                     const struct wire_type *part, uint64_t offset);
/* Whether the size of a changed type is stored near the pointer at `slot`, as a generic container would store it. */
bool is_beside_a_stride(const struct migration *migration, uint64_t slot);

/* After discover(): refuses if a block that has been given a type may really have another, changed one. */
void check_typed_blocks(struct migration *migration);
/* After relink(): refuses if a block without a type, which something points at, may hold a changed type. */
void check_untyped_blocks(struct migration *migration);
