/* One run of a migration. Its steps, each in a file of its own:
 *
 *     check      the plan is well formed
 *     collect    lists the variables, the blocks from malloc() and the declared blocks, as regions
 *     discover   follows typed pointers, to learn what each block holds
 *                (classes tells what their vptrs say, and chains which are the nodes of a C++ container)
 *     rebuild    makes a new object for each region of a changed type, through convert
 *     relink     works out the new value of every other pointer, through follow
 *     doubt      looks for blocks that may be of a changed type, though nothing proves it
 *     migrate    stores the results
 *
 * Until the last step nothing of the game's is written, so any step may give up by calling refuse(). */
#pragma once

#include "data/pile.h"
#include "data/regions.h"
#include "wire/migration.h"

#include <setjmp.h>
#include <string.h>

#define LOWEST_ADDRESS UINT64_C(4096)

struct run {
    const struct wire_migration *plan;
    const struct wire_type *types;
    const struct wire_field *fields;
    const struct wire_value *values;
    const struct wire_root *roots;
    const struct wire_range *ranges;
    const struct wire_type_marker *anchors;
    const struct wire_site *sites;
    const struct wire_vptr *vptrs;
    const uint32_t *type_lists;
    const char *names;

    bool tracked;
    struct pile mappings;
    struct regions declared, variables, blocks;
    struct pile staying;    /* of pointers to the regions that are not rebuilt */
    struct pile candidates; /* of uint32_t */
    struct pile dropped;    /* of the addresses of declarations that have outlived their memory */

    struct pile queue;            /* of regions yet to be walked */
    struct pile claims, settling; /* of struct sighting: pointers to the start of a block larger than their type */
    struct pile strays;           /* of struct sighting: pointers into a region that doesn't account for them yet */
    struct pile views;   /* of struct sighting: objects that are walked alone, outside any region of their type */
    struct pile seen;    /* a hash set of the views */
    struct pile patches; /* of struct patch */
    struct pile vectors; /* of struct patch: where the elements of each std::vector begin and end */
    struct pile calls;   /* of struct call */
    struct pile writes;  /* for patch_apply() */

    struct pile accounted;            /* a byte for each type: a variable, a block or a local leads to it */
    const struct wire_type *homeless; /* one that none does */

    const struct region *current; /* what is being walked or converted; may be null */
    bool lenient;                 /* a pointer that can't be followed is left as it is */
    bool unconstructed;           /* what is being converted is only room for an object */
    unsigned dropping_vptrs;      /* so many of the objects being converted have WIRE_DROPS_VPTRS */
    bool copies_back, applied;
    struct pile report;
    uint64_t *counts;
    sigjmp_buf refusal;
};

/* A pointer to `type` has been seen to hold `address`. */
struct sighting {
    uint64_t order; /* the size of the type if it claims the block, otherwise 0 */
    uint64_t address;
    uint64_t type;
};

struct patch {
    uint64_t address, value;
};

/* Destructors go last, since one may delete an object that gains a member. */
enum call_time {
    CALL_DURING_PAUSE,
    CALL_AFTER_PAUSE,
    CALL_LAST
};

/* A field's helper, to be run once the new code is in. */
struct call {
    uint64_t helper, object;
    enum call_time time;
};

/* How an address is held, if not by a pointer with a type. */
enum holding {
    HELD_BY_POINTER,
    HELD_BY_WORD,    /* an integer, a union or raw bytes */
    HELD_BY_MACHINE, /* a register, a stack or a library: an address there is hardly a coincidence */
};

/* migrate.c */
_Noreturn void refuse(struct run *run, enum wire_refusal why, const struct wire_type *type,
                      const struct region *object);
void *run_add_slowly(struct run *run, struct pile *pile, size_t size);

/* check.c: also fills in the tables. */
bool check_plan(struct run *run, const void *plan, size_t size);

/* collect.c */
void collect(struct run *run);

/* walk.c: calls back for the pointers in `size` bytes of objects of one type, and for the bytes that may hide some. */
struct visitor {
    void (*pointer)(struct run *run, uint64_t slot, const struct wire_type *target, unsigned hints);
    void (*words)(struct run *run, uint64_t start, uint64_t size);                    /* may be null */
    void (*container)(struct run *run, const struct wire_type *type, uint64_t start); /* may be null */
    bool only_storage; /* `words` skips what has WIRE_NO_STORAGE */
};
void walk(struct run *run, const struct visitor *visitor, const struct wire_type *type, uint64_t start, uint64_t size,
          unsigned hints);

/* locate.c */
enum finding {
    FOUND,
    FOUND_DROPPED, /* an element past the new bound; the new offset is that of the end */
    FOUND_REMOVED,
    FOUND_RETYPED,
    FOUND_RAW, /* only bytes or numbers, with room for it */
    NOT_FOUND,
};
/* Looks for an object of type `wanted`, or for anything if that is null, at an offset into `size` bytes of `type`. */
enum finding locate(const struct run *run, const struct wire_type *type, uint64_t size, uint64_t offset,
                    const struct wire_type *wanted, uint64_t *new_offset);
/* The same for an address in a region, whose contents tell which alternatives are in use. */
enum finding locate_live(const struct run *run, const struct region *region, uint64_t address,
                         const struct wire_type *wanted, uint64_t *new_offset);
/* Whether the address is one past an array of several such elements in the region. */
bool ends_an_array(const struct run *run, const struct region *region, uint64_t address,
                   const struct wire_type *element);
/* Whether a pointer to `part` may well point at a `whole`: it is its first member, or they begin with the same fields.
 */
bool begins_with(const struct run *run, const struct wire_type *whole, const struct wire_type *part);
/* Whether the region has nothing but raw bytes where an object of the type would lie. */
bool has_room_for(const struct run *run, const struct region *region, uint64_t address, const struct wire_type *type);
/* Whether a block of this size can be all objects of the type. */
bool type_fits(const struct run *run, const struct wire_type *type, uint64_t size);
/* The size that such a block has in the new layout. */
uint64_t new_size_of(const struct run *run, const struct wire_type *type, uint64_t size);

/* doubt.c: what a block's size and call site say. */
bool site_mentions(const struct run *run, const struct region *block, const struct wire_type *type);
bool site_allows(const struct run *run, const struct region *block, const struct wire_type *type);
/* The changed type that the block evidently has, given a pointer to `part` at this offset. Null if there is none. */
const struct wire_type *evident_type(const struct run *run, const struct region *block, const struct wire_type *part,
                                     uint64_t offset);
/* Whether the size of a changed type is stored near a pointer, as a generic container would store it. */
bool is_beside_a_stride(const struct run *run, uint64_t slot);
void doubt_typed(struct run *run);
void doubt_untyped(struct run *run);

/* litter.c: whether the current region is a local, and this address in it can only be left from an earlier call. */
bool is_stack_litter(const struct run *run, uint64_t address);

/* casts.c */
void doubt_casts(struct run *run);

/* classes.c */
const struct wire_vptr *vptr_search(const struct run *run, uint64_t word);
uint64_t vptr_follow(struct run *run, uint64_t slot, const struct wire_vptr *vptr, bool is_certain);
/* The vptr that a block begins with, if it is that of a complete object. */
const struct wire_vptr *vptr_of_block(const struct run *run, const struct region *block);
/* Whether the block's first word shows that it doesn't begin with a complete object of the type. */
bool vptr_rules_out(const struct run *run, const struct region *block, const struct wire_type *type);
/* For a pointer to a class with a vptr: refuses if the complete object changes, but is not rebuilt. */
void check_complete_object(struct run *run, uint64_t address, const struct region *region);
/* Gives a complete object of a class with WIRE_NEEDS_VPTRS its new ones. */
void write_vptrs(struct run *run, const struct wire_type *type, uint64_t to);
/* If the block is an array from new[] with its length before it, and the pointer leads to its first element, the region
 * is cut down to the elements. */
bool cut_off_length(struct region *block, const struct wire_type *type, uint64_t address);
/* For a pointer to no region. Nothing points at an array's length, so the block would be something else. */
void check_before_array(struct run *run, uint64_t address);
/* Refuses if delete[] would look for a length that the block hasn't, or the reverse. */
void check_length(struct run *run, const struct region *block);
void check_member_pointer(struct run *run, const struct wire_type *type, uint64_t slot);
bool is_vector_storage(const struct run *run, const struct region *block);
/* How many of a block's bytes hold objects, rather than a std::vector's spare room. */
uint64_t size_in_use(const struct run *run, const struct region *block);
/* Notes the call that an added or removed field needs. `to` and `from` are the object that has it. */
void plan_helper(struct run *run, const struct wire_field *field, uint64_t to, uint64_t from);
void run_helpers(struct run *run, enum call_time time);

/* chains.c: calls back for each block that is a node of the container at `start`. */
typedef void node_visitor(struct run *run, struct region *block, const struct wire_type *node);
void for_each_node(struct run *run, const struct wire_type *container, uint64_t start, node_visitor *visit);

/* discover.c */
void discover(struct run *run);

/* follow.c: the value that the pointer or word at `slot` should have afterwards. */
uint64_t follow_pointer(struct run *run, uint64_t slot, const struct wire_type *target, unsigned hints);
uint64_t follow_word(struct run *run, uint64_t slot, enum holding holding);

/* rebuild.c */
void rebuild(struct run *run);

/* convert.c: fills the `room` at `to`, which is zeroed or holds an initializer, from `size` bytes of objects at `from`.
 */
void convert(struct run *run, const struct wire_type *type, uint64_t to, uint64_t room, uint64_t from, uint64_t size,
             unsigned hints);

/* callback.c */
void callback_run(struct run *run, const struct wire_type *type, uint64_t to, uint64_t from);

/* relink.c */
void relink(struct run *run);
/* For a member that stays behind in the old object, until it is destroyed. */
void relink_removed(struct run *run, const struct wire_type *type, uint64_t start);
/* Blocks that nothing points at are most likely leaked, so what they point at doesn't count as reached. */
void relink_unreached(struct run *run);

/* Adds one item, or refuses for want of memory. */
static inline void *run_add(struct run *run, struct pile *pile, size_t size) {
    if ((pile->count + 1) * size > pile->capacity)
        return run_add_slowly(run, pile, size);
    return (char *)pile->items + pile->count++ * size;
}

static inline uint64_t load_word(uint64_t address) {
    uint64_t word;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

static inline void store_word(uint64_t address, uint64_t word) {
    memcpy((void *)address, &word, sizeof word);
}

static inline const struct wire_vptr *vptr_find(const struct run *run, uint64_t word) {
    return run->plan->tables[WIRE_VPTRS].count ? vptr_search(run, word) : NULL;
}

/* `hints` are those of the struct that has the field. */
static inline bool is_elsewhere(const struct wire_field *field, unsigned hints) {
    return hints & WIRE_HINT_BASE && field->hints & WIRE_HINT_VIRTUAL_BASE;
}

/* Whether the object at `start` holds another alternative than this field, or none. */
static inline bool is_not_chosen(const struct wire_type *type, const struct wire_field *field, uint64_t start) {
    uint64_t tag = 0;
    if (!(field->hints & WIRE_HINT_ALTERNATIVE))
        return false;
    memcpy(&tag, (const void *)(start + type->tag.offset), type->tag.size);
    return tag != field->tag;
}

/* How much of its block lies before the region. */
static inline uint64_t lead_of(const struct region *region) {
    return region->flags & REGION_AFTER_LENGTH ? sizeof(uint64_t) : 0;
}

static inline const struct wire_type *type_of(const struct run *run, const struct region *region) {
    return &run->types[region->type];
}

static inline bool is_untyped(const struct run *run, const struct wire_type *type) {
    return type == run->types || type->flags & WIRE_BYTE;
}

/* A block that is taken for several objects only because its size allows it. */
static inline bool is_inferred_array(const struct run *run, const struct region *region) {
    const struct wire_type *type = type_of(run, region);
    return !(region->flags & (REGION_VARIABLE | REGION_DECLARED)) && region->type != WIRE_NO_TYPE &&
           region->size > type->old.size && !(type->flags & WIRE_FLEXIBLE);
}

static inline bool is_removed(const struct run *run, const struct region *region) {
    return region->flags & REGION_FIXED && run->roots[region->origin].kind == WIRE_ROOT_REMOVED;
}

/* The variable or block from malloc() that holds an address. */
static inline struct region *host_at(const struct run *run, uint64_t address) {
    struct region *region = regions_find(&run->variables, address);
    return region ? region : regions_find(&run->blocks, address);
}

static inline struct region *region_at(const struct run *run, uint64_t address) {
    struct region *region = regions_find(&run->declared, address);
    return region ? region : host_at(run, address);
}

/* A shortcut: blocks that point at each other were often allocated one after the other. Null if it doesn't apply. */
static inline struct region *neighbour_at(const struct run *run, const struct region *block, uint64_t address) {
    struct region *first = run->blocks.all.items;
    size_t index = ((uintptr_t)block - (uintptr_t)first) / sizeof *block;
    if (index >= run->blocks.all.count)
        return NULL;
    index += address > block->start ? 1 : -1;
    return index < run->blocks.all.count && first[index].start == address && !run->declared.all.count ? &first[index]
                                                                                                      : NULL;
}

/* For a pointer in the region that is being walked or converted. */
static inline struct region *target_region(const struct run *run, uint64_t address) {
    struct region *region = neighbour_at(run, run->current, address);
    return region ? region : region_at(run, address);
}

static inline void for_each_staying(struct run *run, void (*visit)(struct run *run, struct region *region)) {
    for (size_t i = 0; i < run->staying.count; i++)
        visit(run, ((struct region **)run->staying.items)[i]);
}

static inline void for_each_region(struct run *run, void (*visit)(struct run *run, struct region *region)) {
    struct regions *sets[] = {&run->variables, &run->blocks, &run->declared};
    for (size_t set = 0; set < 3; set++) {
        struct region *regions = sets[set]->all.items;
        for (size_t i = 0; i < sets[set]->all.count; i++)
            visit(run, &regions[i]);
    }
}
