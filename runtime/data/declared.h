/* The table of what the game has declared with GRAFT_BLOCK(). */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A block that a custom allocator gave out, and that GRAFT_BLOCK() declared. */
struct declaration {
    uint64_t address; /* where its objects are now; 0 in a free slot */
    uint64_t home;    /* where the allocator put it. If that differs, `address` is from malloc(), and ours to free. */
    uint64_t count, size;
    uint64_t anchor;
    uint64_t serial; /* later declarations have higher ones */
};

/* These are for a migration, during which no other thread is in here. */

/* All slots, free ones too. */
const struct declaration *declared_slots(size_t *count);
/* The objects at `address` are now at `to`, and have this size each. */
void declared_move(uint64_t address, uint64_t to, uint64_t size);
/* Forgets a declaration that has outlived its memory. */
void declared_drop(uint64_t address);
