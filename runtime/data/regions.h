/* A region is a stretch of memory that a migration treats as a whole: a variable, a block from malloc(), or a block
 * that the game has declared with GRAFT_BLOCK(). An arena is a variable or block that the game's own allocator carves
 * up; declared blocks may lie inside one.
 *
 * This file also has the index that finds the region which holds an address. That search runs once for each pointer in
 * the game. */
#pragma once

#include "data/scratch.h"

#include <stdbool.h>
#include <stdint.h>

enum region_flag {
    /* What the region is. */
    REGION_VARIABLE = 1 << 0,
    REGION_FIXED = 1 << 1,        /* a variable that can't be rebuilt, such as most locals */
    REGION_DECLARED = 1 << 2,     /* its type comes from GRAFT_BLOCK() */
    REGION_IN_ARENA = 1 << 3,     /* it lies in memory that belongs to the game's own allocator */
    REGION_STARTS_ARENA = 1 << 4, /* it lies at the first byte of that memory */
    REGION_IS_ARENA = 1 << 5,     /* declared blocks lie inside it */
    REGION_OWN = 1 << 6,          /* the runtime's own block, whose addresses must not be updated */
    REGION_AFTER_COOKIE = 1 << 7, /* its block starts a word earlier, with new[]'s element count */

    /* What kinds of pointer lead to it. */
    REGION_BY_VOID = 1 << 8,       /* a void * */
    REGION_BY_BYTES = 1 << 9,      /* a char * or the like */
    REGION_BY_WORD = 1 << 10,      /* a word that has no pointer type */
    REGION_BY_PART = 1 << 11,      /* a typed pointer that the region's own type doesn't explain */
    REGION_BY_TYPE = 1 << 12,      /* a typed pointer that it does explain */
    REGION_BY_CONTAINER = 1 << 13, /* an untyped pointer into its middle, or one beside a changed type's size */
    REGION_CONFLICT = 1 << 14,     /* pointers of two unrelated types */

    /* What the migration does with it. */
    REGION_REBUILT = 1 << 15,
    REGION_IN_PLACE = 1 << 16,  /* it is built at new_address, but then copied back */
    REGION_ALLOCATED = 1 << 17, /* new_address is a block from malloc() */
};

struct region {
    uint64_t start;
    uint64_t size : 46;
    uint64_t flags : 18;
    union {
        uint64_t new_address; /* with REGION_REBUILT */
        uint64_t priority;    /* while regions are collected: the higher one of two that overlap stays */
        uint64_t other_type;  /* with REGION_CONFLICT */
        uint64_t is_searched; /* of a block without a type: its words have been searched for pointers */
    };
    uint32_t type;   /* of its elements; WIRE_NO_TYPE if that is not known */
    uint32_t origin; /* an index: a variable's struct wire_root, or a block's struct wire_site */
};

/* Regions cluster in a few spans of the address space. Each span is cut into buckets of equal size, with a few regions
 * in each. A bucket holds the index of its first region. */
struct span {
    uint64_t start, end;
    uint32_t first_bucket;
    uint32_t shift;
};

/* A set of regions, sorted by address and without overlaps. */
struct regions {
    ARRAY_OF(struct region) all;
    ARRAY_OF(struct span) spans;
    ARRAY_OF(uint32_t) buckets;
};

/* Builds the index, once `all` is complete. False if there is no memory. */
bool regions_index(struct regions *regions, struct scratch *scratch);

/* The region that holds the address, or null. */
static inline struct region *regions_find(const struct regions *regions, uint64_t address) {
    const struct span *span = regions->spans.items;
    size_t count = regions->spans.count;
    if (!count)
        return NULL;
    for (; count > 1; count -= count / 2)
        span += span[count / 2].start <= address ? count / 2 : 0;
    if (address - span->start >= span->end - span->start)
        return NULL;
    const uint32_t *bucket = regions->buckets.items;
    bucket += span->first_bucket + ((address - span->start) >> span->shift);
    struct region *region = regions->all.items + bucket[0];
    for (count = bucket[1] - bucket[0] + 1; count > 1; count -= count / 2)
        region += region[count / 2].start <= address ? count / 2 : 0;
    return address - region->start < region->size ? region : NULL;
}

/* How many bytes of the region's block lie before the region. */
static inline uint64_t cookie_size(const struct region *region) {
    return region->flags & REGION_AFTER_COOKIE ? sizeof(uint64_t) : 0;
}
