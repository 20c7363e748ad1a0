/* Converts objects from their old layout to their new one. */
#pragma once

#include "data/migration.h"

/* Converts `size` bytes of objects at `from` into the `room` bytes at `to`, which are zeroed or hold an initializer.
 * With `unconstructed`, the bytes are only the storage of a dead object, so no member is constructed or destroyed. */
void convert(struct migration *migration, const struct wire_type *type, uint64_t to, uint64_t room, uint64_t from,
             uint64_t size, unsigned hints, bool unconstructed);
