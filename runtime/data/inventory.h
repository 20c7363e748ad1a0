/* What a migration knows of the game's memory, and the lookups in it. The comments name the step that fills each
 * part. */
#pragma once

#include "data/mappings.h"
#include "data/regions.h"
#include "data/scratch.h"
#include "wire/migration.h"

#include <stdbool.h>

/* An address, and the type that a pointer to it has. */
struct typed_address {
    uint64_t priority; /* only while discover.c sorts them */
    uint64_t address;
    uint64_t type;
};

/* Where the elements of a std::vector begin and end. */
struct vector_bounds {
    uint64_t begin, end;
};

typedef ARRAY_OF(struct typed_address) typed_address_array;
typedef ARRAY_OF(struct region *) region_pointer_array;

struct inventory {
    mapping_array mappings;
    bool tracked; /* the shadow knows all of the game's blocks */

    /* From collect.c. */
    struct regions variables, blocks, declared;
    ARRAY_OF(uint64_t) stale_declarations; /* addresses of declared blocks whose memory has been freed or reused */
    ARRAY_OF(const struct wire_type *) candidates; /* the types with WIRE_CANDIDATE */

    /* From discover.c. A view is an object that lies outside any region of its type, such as in an arena. Its type
     * doesn't change, but its pointers have to be updated. */
    typed_address_array views;
    ARRAY_OF(struct vector_bounds) vectors; /* sorted */

    /* From rebuild.c. */
    region_pointer_array kept; /* the regions that are not rebuilt */
    bool has_in_place;         /* some region has REGION_IN_PLACE */
};

/* Like region_at(), but ignores declared blocks, and so finds the arena that one lies in. */
static inline struct region *variable_or_block_at(const struct inventory *inventory, uint64_t address) {
    struct region *region = regions_find(&inventory->variables, address);
    return region ? region : regions_find(&inventory->blocks, address);
}

/* The innermost region that holds the address, or null. */
static inline struct region *region_at(const struct inventory *inventory, uint64_t address) {
    struct region *region = regions_find(&inventory->declared, address);
    return region ? region : variable_or_block_at(inventory, address);
}

/* Like region_at(), but first tries the block next to `near`, which may be null. Blocks that point at each other were
 * often allocated one after the other. */
static inline struct region *region_near(const struct inventory *inventory, const struct region *near,
                                         uint64_t address) {
    struct region *blocks = inventory->blocks.all.items;
    size_t count = inventory->blocks.all.count, index = ((uintptr_t)near - (uintptr_t)blocks) / sizeof *near;
    if (index < count) {
        index += address > near->start ? 1 : -1;
        if (index < count && blocks[index].start == address && !inventory->declared.all.count)
            return &blocks[index];
    }
    return region_at(inventory, address);
}

static inline void for_each_region(struct inventory *inventory, void (*visit)(void *user, struct region *region),
                                   void *user) {
    struct regions *sets[] = {&inventory->variables, &inventory->blocks, &inventory->declared};
    for (size_t set = 0; set < 3; set++)
        for (size_t i = 0; i < sets[set]->all.count; i++)
            visit(user, &sets[set]->all.items[i]);
}
