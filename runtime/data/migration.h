/* What the steps of a migration have in common: the plan, the inventory, the changes to be made, and the way to refuse.
 * migrate.c lists the steps. Each keeps its own working state to itself. */
#pragma once

#include "data/inventory.h"
#include "data/plan.h"
#include "data/regions.h"
#include "data/scratch.h"
#include "wire/migration.h"

#include <setjmp.h>
#include <string.h>

/* No object lies below this, so a smaller word is no pointer. */
#define LOWEST_ADDRESS UINT64_C(4096)

/* A pointer that is to be overwritten once the migration has succeeded. */
struct pointer_update {
    uint64_t slot, value;
};

/* When a member is constructed or destroyed. Destructors go last, since one may delete an object that gains a
 * member. */
enum call_time {
    CALL_DURING_PAUSE,
    CALL_AFTER_PAUSE,
    CALL_LAST
};

/* A call of a field's helper, to be made once the new code is in. */
struct member_call {
    uint64_t helper, object;
    enum call_time time;
};

struct migration {
    struct plan plan;
    struct inventory inventory;
    struct scratch scratch;

    /* Where the pointers that are being followed lie, which decides what follow.c may refuse. */
    const struct region *current; /* the region that is being walked or converted, or null */
    bool lenient;                 /* the memory may be dead: a pointer that can't be followed stays as it is */
    unsigned dropping_vptrs;      /* how many of the objects being converted have WIRE_DROPS_VPTRS */

    /* Work for later steps. */
    region_pointer_array found_by_word; /* blocks without a type that relink.c has yet to search */
    ARRAY_OF(struct pointer_update) updates;
    ARRAY_OF(struct member_call) calls;

    struct wire_migration_report *report;
    uint64_t *counts; /* in the report: how many objects of each type were converted */
    sigjmp_buf on_refusal;
};

/* Ends the migration without having changed the game. `type` and `object` are what is in the way, and may be null. */
_Noreturn void refuse(struct migration *migration, enum wire_refusal why, const struct wire_type *type,
                      const struct region *object);

/* Makes room for `count` more items, or refuses for want of memory. */
void migration_reserve(struct migration *migration, struct array *array, size_t count, size_t size);
/* Adds one item to an ARRAY_OF() and gives its address, or refuses for want of memory. */
#define MIGRATION_PUSH(migration, array)                                                                               \
    ((array)->count < (array)->capacity ? (void)0                                                                      \
                                        : migration_reserve(migration, &(array)->raw, 1, sizeof *(array)->items),      \
     &(array)->items[(array)->count++])

static inline uint64_t load_word(uint64_t address) {
    uint64_t word;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

static inline void store_word(uint64_t address, uint64_t word) {
    memcpy((void *)address, &word, sizeof word);
}

static inline bool is_zero(uint64_t address, uint64_t size) {
    const char *bytes = (const char *)address;
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static inline const struct wire_type *type_of(const struct migration *migration, const struct region *region) {
    return &migration->plan.types[region->type];
}

/* Whether the region is a block that is taken for an array only because its size allows that. */
static inline bool is_inferred_array(const struct migration *migration, const struct region *region) {
    const struct wire_type *type = type_of(migration, region);
    return !(region->flags & (REGION_VARIABLE | REGION_DECLARED)) && region->type != WIRE_NO_TYPE &&
           region->size > type->old.size && !(type->flags & WIRE_FLEXIBLE);
}

/* Whether the region is a variable that an edit has removed from the source. */
static inline bool is_removed(const struct migration *migration, const struct region *region) {
    return region->flags & REGION_FIXED && migration->plan.roots[region->origin].kind == WIRE_ROOT_REMOVED;
}
