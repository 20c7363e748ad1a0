/* The parts of the shadow that are off malloc()'s fast path. */
#include "data/shadow.h"

#include <errno.h>
#include <sys/mman.h>

_Atomic(uint64_t *) *shadow_leaves;
static atomic_bool overflowed;

static void *reserve(size_t size) {
    int saved = errno;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED) /* it is sparse, so a huge page would be mostly waste */
        madvise(memory, size, MADV_NOHUGEPAGE);
    errno = saved;
    return memory == MAP_FAILED ? NULL : memory;
}

bool shadow_init(void) {
    shadow_leaves = reserve(sizeof *shadow_leaves << (SHADOW_ADDRESS_BITS - SHADOW_LEAF_BITS));
    return shadow_leaves != NULL;
}

bool shadow_is_complete(void) {
    return shadow_leaves && !overflowed;
}

static uint64_t *make_entry(uint64_t address) {
    if (!shadow_entry(address)) {
        size_t size = sizeof(uint64_t) << (SHADOW_LEAF_BITS - SHADOW_GRANULE_BITS);
        uint64_t *leaf = reserve(size), *none = NULL;
        if (!leaf)
            overflowed = true;
        else if (!atomic_compare_exchange_strong(&shadow_leaves[(address & ORIGIN_ADDRESS) >> SHADOW_LEAF_BITS], &none,
                                                 leaf))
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

static bool unpack(uint64_t granule, uint64_t entry, struct block *block) {
    block->size = entry >> SHADOW_SIZE_SHIFT;
    if (!entry || block->size == SHADOW_EXTENSION)
        return false;
    if (block->size == SHADOW_LARGE)
        block->size = *shadow_entry(granule + SHADOW_GRANULE) & ORIGIN_ADDRESS;
    block->start = granule + 8 * (entry >> SHADOW_PLACE_SHIFT & 3);
    block->origin = entry & (ORIGIN_ADDRESS | ORIGIN_ALIGNED | ORIGIN_DECLARED);
    return true;
}

bool shadow_find(uint64_t start, struct block *block) {
    const uint64_t *entry = shadow_leaves ? shadow_entry(start) : NULL;
    return entry && unpack(start & -(uint64_t)SHADOW_GRANULE, *entry, block) && block->start == start;
}

bool shadow_next(uint64_t from, uint64_t end, struct block *block) {
    for (uint64_t granule = from & -(uint64_t)SHADOW_GRANULE; granule < end;) {
        const uint64_t *entry = shadow_entry(granule);
        uint64_t leaf_end = (granule | ((1 << SHADOW_LEAF_BITS) - 1)) + 1;
        for (; entry && granule < leaf_end && granule < end; granule += SHADOW_GRANULE, entry++)
            if (*entry && unpack(granule, *entry, block))
                return true;
        granule = leaf_end;
    }
    return false;
}
