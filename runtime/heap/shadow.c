/* The parts of the shadow that are off malloc()'s fast path. */
#include "heap/shadow.h"

#include "system/memory.h"

#include <sys/mman.h>

_Atomic(uint64_t *) *shadow_leaves;
static atomic_bool overflowed;

bool shadow_init(void) {
    shadow_leaves = memory_reserve_sparse(sizeof *shadow_leaves << (SHADOW_ADDRESS_BITS - SHADOW_LEAF_BITS));
    return shadow_leaves != NULL;
}

bool shadow_is_complete(void) {
    return shadow_leaves && !overflowed;
}

static uint64_t *make_entry(uint64_t address) {
    if (!shadow_entry(address)) {
        size_t size = sizeof(uint64_t) << (SHADOW_LEAF_BITS - SHADOW_GRANULE_BITS);
        uint64_t *leaf = memory_reserve_sparse(size), *none = NULL;
        if (!leaf)
            overflowed = true;
        else if (!atomic_compare_exchange_strong(&shadow_leaves[address >> SHADOW_LEAF_BITS], &none, leaf))
            munmap(leaf, size);
    }
    return shadow_entry(address);
}

void shadow_record_slowly(uint64_t start, uint64_t size, uint64_t origin) {
    if (size >= SHADOW_LARGE) {
        uint64_t *extension = make_entry(start + SHADOW_GRANULE);
        if (!extension)
            return;
        *extension = shadow_pack(0, SHADOW_EXTENSION, size);
        size = SHADOW_LARGE;
    }
    uint64_t *entry = make_entry(start);
    if (entry)
        *entry = shadow_pack(start, size, origin);
}

bool shadow_find(uint64_t start, struct block *block) {
    const uint64_t *entry = shadow_leaves && start <= ORIGIN_ADDRESS ? shadow_entry(start) : NULL;
    return entry && shadow_unpack(start & -(uint64_t)SHADOW_GRANULE, *entry, block) && block->start == start;
}
