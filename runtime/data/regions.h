/* The variables and blocks that a migration knows, and the search for the one that holds an address. */
#pragma once

#include "data/pile.h"

#include <stdbool.h>
#include <stdint.h>

enum region_flag {
    REGION_VARIABLE = 1 << 0,
    REGION_DECLARED = 1 << 1, /* its type comes from GRAFT_BLOCK() */
    REGION_GUEST = 1 << 2,    /* it lies in memory that belongs to the game's own allocator */
    REGION_HOST = 1 << 3,     /* guests lie in it */
    REGION_FIXED = 1 << 4,
    REGION_DISPUTED = 1 << 5, /* `fresh` holds the other type that it may have */
    REGION_REBUILT = 1 << 6,
    REGION_IN_PLACE = 1 << 7,  /* `fresh` is only where it is built; it is then copied back */
    REGION_ALLOCATED = 1 << 8, /* `fresh` is from malloc() */
    REGION_BY_VOID = 1 << 9,   /* how it has been reached */
    REGION_BY_BYTES = 1 << 10,
    REGION_BY_WORD = 1 << 11,
    REGION_BY_PART = 1 << 12,
    REGION_BY_TYPE = 1 << 13,
    REGION_FIRST_GUEST = 1 << 14,  /* it starts where its host does */
    REGION_BY_CONTAINER = 1 << 16, /* without a type, and either beside a candidate's size or not at its start */
    REGION_OWN = 1 << 15,          /* the runtime's: it holds addresses, but none that should follow anything */
    REGION_AFTER_LENGTH = 1 << 17, /* its block starts a word earlier, where new[] keeps the number of elements */
};

struct region {
    uint64_t start;
    uint64_t size : 46;
    uint64_t flags : 18;
    uint64_t fresh;
    uint32_t type;   /* of its elements */
    uint32_t origin; /* a variable's root, or a block's site */
};

/* Regions cluster in a few spans of the address space. Each span is cut in equal buckets, of a few regions each,
 * and a bucket knows its first region. */
struct span {
    uint64_t start, end;
    uint32_t first_bucket;
    uint32_t shift;
};

/* Sorted, and without overlaps. */
struct regions {
    struct pile all, spans, buckets;
};

/* Call it once `all` is complete. False if there is no memory. */
bool regions_index(struct regions *regions);
void regions_deinit(struct regions *regions);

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
    struct region *region = (struct region *)regions->all.items + bucket[0];
    for (count = bucket[1] - bucket[0] + 1; count > 1; count -= count / 2)
        region += region[count / 2].start <= address ? count / 2 : 0;
    return address - region->start < region->size ? region : NULL;
}
