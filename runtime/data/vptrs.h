/* Objects with virtual functions in a migration. */
#pragma once

#include "data/migration.h"

/* The plan's row for this word, if the word is a known value of a vptr; otherwise null. */
static inline const struct wire_vptr *vptr_find(const struct plan *plan, uint64_t word) {
    uint64_t count = plan_count(plan, WIRE_VPTRS);
    return count ? find_sorted(plan->vptrs, count, sizeof *plan->vptrs, word) : NULL;
}

/* The vptr that a block begins with, if it is that of a complete object of a known type; otherwise null. */
const struct wire_vptr *vptr_of_block(const struct plan *plan, const struct region *block);
/* Whether the block's first word shows that it doesn't begin with a complete object of this type. */
bool vptr_rules_out(const struct plan *plan, const struct region *block, const struct wire_type *type);

/* The value that the vptr at `slot` should have afterwards. If there is none, this refuses, provided that the slot
 * `is_certain` to be part of an object. */
uint64_t vptr_follow(struct migration *migration, uint64_t slot, const struct wire_vptr *vptr, bool is_certain);
/* For a pointer to a class with a vptr: refuses if the complete object's type changes, but the object is not
 * rebuilt. */
void vptr_check_object(struct migration *migration, uint64_t address, const struct region *region);
/* Gives the complete object at `to`, of a class with WIRE_NEEDS_VPTRS, its new vptrs. */
void vptrs_write(const struct plan *plan, const struct wire_type *type, uint64_t to);
