/* The value that one pointer should have after the migration. Regions must have their new addresses already. */
#pragma once

#include "data/migration.h"

/* What holds an address, which says how sure it is to be a pointer. */
enum holding {
    HELD_BY_POINTER,
    HELD_BY_WORD,    /* an integer, a union or raw bytes */
    HELD_BY_MACHINE, /* a register, a stack or a library: an address there is hardly a coincidence */
};

/* For the pointer at `slot`, whose declared type points at `target`. `hints` are those of its field or variable. */
uint64_t follow_pointer(struct migration *migration, uint64_t slot, const struct wire_type *target, unsigned hints);
/* For a word at `slot` that may or may not be a pointer. Adds a block without a type that it leads to, to
 * migration->found_by_word. */
uint64_t follow_word(struct migration *migration, uint64_t slot, enum holding holding);
