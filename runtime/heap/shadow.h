/* The shadow: a table beside the heap that holds the requested size and the origin of each block from malloc().
 *
 * Blocks start at least 32 bytes apart, so each 32-byte granule of the address space gets one 8-byte entry, found by
 * arithmetic alone. The entries for each 64 MB form a leaf, which is mapped when it is first needed. Only the thread
 * that owns a block touches its entry, so there is no lock. A size that is too large for the entry goes in the entry of
 * the next granule, which the same block covers. */
#pragma once

#include "system/machine.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SHADOW_ADDRESS_BITS = MACHINE_ADDRESS_BITS,
    SHADOW_LEAF_BITS = 26,
    SHADOW_GRANULE_BITS = 5,
    SHADOW_GRANULE = 1 << SHADOW_GRANULE_BITS,

    /* An entry, from its lowest bit: the origin, the size, and the block's place in its granule, a multiple of 8. */
    SHADOW_SIZE_SHIFT = 49,
    SHADOW_PLACE_SHIFT = 64 - SHADOW_GRANULE_BITS,
    SHADOW_LARGE = 0x1ffe,     /* as a size: see the next entry */
    SHADOW_EXTENSION = 0x1fff, /* as a size: this entry is the size of the block before */
};

/* An origin is the address of a call site, with these flags. */
#define ORIGIN_ADDRESS ((UINT64_C(1) << SHADOW_ADDRESS_BITS) - 1)
#define ORIGIN_ALIGNED (UINT64_C(1) << 47)  /* the caller chose the alignment */
#define ORIGIN_DECLARED (UINT64_C(1) << 48) /* the address is that of GRAFT_BLOCK()'s type marker instead */
#define ORIGIN_UNKNOWN UINT64_C(1)

struct block {
    uint64_t start, size, origin;
};

extern __attribute__((visibility("hidden"))) _Atomic(uint64_t *) *shadow_leaves;

/* False if there is no memory for the table. Nothing else here may be called then. */
bool shadow_init(void);
/* Whether every block so far could be recorded. */
bool shadow_is_complete(void);
/* The part of shadow_record() for a large block or a new leaf. */
void shadow_record_slowly(uint64_t start, uint64_t size, uint64_t origin);
/* Finds the block that starts exactly there. */
bool shadow_find(uint64_t start, struct block *block);

/* Null if the address's leaf is not mapped yet. */
static inline uint64_t *shadow_entry(uint64_t address) {
    uint64_t *leaf = atomic_load_explicit(&shadow_leaves[address >> SHADOW_LEAF_BITS], memory_order_relaxed);
    return leaf ? leaf + ((address & ((1 << SHADOW_LEAF_BITS) - 1)) >> SHADOW_GRANULE_BITS) : NULL;
}

static inline uint64_t shadow_pack(uint64_t start, uint64_t size, uint64_t origin) {
    return origin | start << SHADOW_PLACE_SHIFT | size << SHADOW_SIZE_SHIFT;
}

static inline void shadow_record(uint64_t start, uint64_t size, uint64_t origin) {
    uint64_t *entry = shadow_entry(start);
    if (__builtin_expect(entry && size < SHADOW_LARGE, 1))
        *entry = shadow_pack(start, size, origin);
    else
        shadow_record_slowly(start, size, origin);
}

/* The origin of a block that is known to start there. */
static inline uint64_t shadow_origin(uint64_t start) {
    const uint64_t *entry = shadow_entry(start);
    return entry && *entry ? *entry & (ORIGIN_ADDRESS | ORIGIN_ALIGNED | ORIGIN_DECLARED) : ORIGIN_UNKNOWN;
}

static inline void shadow_erase(uint64_t start) {
    uint64_t *entry = shadow_entry(start);
    if (__builtin_expect(entry != NULL, 1))
        *entry = 0;
}

/* False if no block starts in the granule. */
static inline bool shadow_unpack(uint64_t granule, uint64_t entry, struct block *block) {
    block->size = entry >> SHADOW_SIZE_SHIFT & SHADOW_EXTENSION;
    if (!entry || block->size == SHADOW_EXTENSION)
        return false;
    if (block->size == SHADOW_LARGE)
        block->size = *shadow_entry(granule + SHADOW_GRANULE) & ORIGIN_ADDRESS;
    block->start = granule + (entry >> SHADOW_PLACE_SHIFT & (SHADOW_GRANULE - 8));
    block->origin = entry & (ORIGIN_ADDRESS | ORIGIN_ALIGNED | ORIGIN_DECLARED);
    return true;
}

/* Finds the first block that starts in the granule of `from` or later, and before `end`. */
static inline bool shadow_next(uint64_t from, uint64_t end, struct block *block) {
    for (uint64_t granule = from & -(uint64_t)SHADOW_GRANULE; granule < end;) {
        const uint64_t *entry = shadow_entry(granule);
        uint64_t leaf_end = (granule | ((1 << SHADOW_LEAF_BITS) - 1)) + 1;
        for (; entry && granule < leaf_end && granule < end; granule += SHADOW_GRANULE, entry++)
            if (*entry && shadow_unpack(granule, *entry, block))
                return true;
        granule = leaf_end;
    }
    return false;
}
