/* The table of what the game has declared with GRAFT_BLOCK(). */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A block that a custom allocator gave out, and that GRAFT_BLOCK() declared. */
struct declaration {
    uint64_t address;     /* where its objects are now; 0 in a free slot */
    uint64_t original;    /* where the allocator put it; if this differs, `address` is Graft's block from malloc() */
    uint64_t count, size; /* of its objects */
    uint64_t type_marker; /* see struct wire_type_marker */
    uint64_t serial;      /* later declarations have higher ones */
};

/* These functions are for a migration. They take no lock, since no thread is paused inside declared.c. */

/* Returns the table's slots, including the free ones. */
const struct declaration *declared_slots(size_t *count);
/* Records that the objects at `address` have moved to `to`, and now have this size each. */
void declared_move(uint64_t address, uint64_t to, uint64_t size);
/* Forgets a declaration that has outlived its memory. */
void declared_drop(uint64_t address);
