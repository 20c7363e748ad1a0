/* Decides where a pointer leads after the migration.
 *
 * A typed pointer leads to the object of its type that starts at its address, or else to the end of the object that
 * stops there. A pointer that finds neither is taken for stale, and stays as it is. But if it may be a cast into an
 * arena or the like, whose other contents Graft can't know, the migration is refused. A pointer without a type leads to
 * whatever starts at its address.
 *
 * Much of this is heuristic: it goes by the names of fields, the sizes of blocks and the numbers stored near a
 * pointer. */
#include "data/follow.h"

#include "data/cpp_arrays.h"
#include "data/locate.h"
#include "data/sites.h"
#include "data/uninitialized_locals.h"
#include "data/vptrs.h"
#include "heap/allocator.h"
#include "heap/shadow.h"

#define SMALL_NUMBERS (UINT64_C(1) << 32) /* a position-dependent executable has its data below this */

static uint64_t new_start(const struct region *region) {
    return (region->flags & (REGION_REBUILT | REGION_IN_PLACE)) == REGION_REBUILT ? region->new_address : region->start;
}

static bool is_changed(const struct migration *migration, const struct region *region) {
    return region && (region->flags & REGION_REBUILT || type_of(migration, region)->flags & WIRE_CHANGED);
}

static void refuse_unless_lenient(struct migration *migration, enum wire_refusal why, const struct wire_type *type,
                                  const struct region *region) {
    if (!migration->lenient)
        refuse(migration, why, type, region);
}

static enum finding locate_in(const struct migration *migration, const struct region *region, uint64_t address,
                              const struct wire_type *wanted, uint64_t *result) {
    if (!region || region->type == WIRE_NO_TYPE)
        return NOT_FOUND;
    enum finding finding = locate_live(&migration->plan, region, address, wanted, result);
    *result += new_start(region);
    return finding;
}

/* Whether a pointer to the end of `before`, where no region begins, means an object without debug info that begins
 * there. */
static bool means_neighbour(const struct migration *migration, const struct region *before,
                            const struct wire_type *wanted, unsigned hints) {
    if (!before || !(before->flags & REGION_VARIABLE) || hints & WIRE_HINT_END)
        return false;
    const struct wire_root *root = &migration->plan.roots[before->origin];
    if (root->may_precede_text)
        return wanted == migration->plan.types || wanted->flags & WIRE_CHARACTER ||
               (wanted->kind == WIRE_TYPE_NUMBER && wanted->old.size == root->character_size);
    return root->neighbour_size && (!wanted->old.size || root->neighbour_size % wanted->old.size == 0);
}

/* ---- Without a type ---- */

/* Whether a stride, a capacity or a fill level seems to be stored beside the pointer, as an allocator or a generic
 * container would store one. */
static bool has_sizes_nearby(const struct migration *migration, uint64_t slot, const struct region *block) {
    const struct region *holder = region_at(&migration->inventory, slot);
    if (!holder || holder->size == 8)
        return true;
    uint64_t stride = type_of(migration, block)->old.size;
    uint64_t first = slot - holder->start > 32 ? slot - 32 : holder->start;
    for (uint64_t at = first; at + 4 <= holder->start + holder->size && at < slot + 40; at += 4) {
        uint32_t number;
        memcpy(&number, (const void *)at, sizeof number);
        if (at - slot >= 8 && number && number <= block->size && number % stride == 0)
            return true;
    }
    return false;
}

/* An untyped pointer to an arena's first byte may mean the arena or the declared block that starts there. It is taken
 * for the allocator's pointer where that is safe, and is refused otherwise. */
static void check_arena_start(struct migration *migration, uint64_t slot, struct region *declared_block, bool is_void) {
    const struct region *holder = region_at(&migration->inventory, slot);
    if (!is_void || (holder && holder->flags & REGION_FIXED) || declared_block->flags & REGION_IN_PLACE)
        return;
    /* If only one void * leads to an arena on the heap, it must be the owner. Otherwise there is no telling. */
    const struct region *arena = variable_or_block_at(&migration->inventory, declared_block->start);
    if (declared_block->flags & REGION_BY_VOID || declared_block->flags & REGION_BY_BYTES ||
        (arena && arena->flags & REGION_VARIABLE))
        refuse_unless_lenient(migration, WIRE_REFUSED_ARENA_START, type_of(migration, declared_block), declared_block);
    declared_block->flags |= REGION_BY_VOID;
}

static void check_word(struct migration *migration, const struct region *region, enum holding holding,
                       uint64_t address) {
    const struct wire_type *type = type_of(migration, region);
    if (region->flags & (REGION_VARIABLE | REGION_DECLARED) || !(type->flags & WIRE_CHANGED))
        return;
    /* A library made the block and still points at it: the game's pointer may be the stale one. */
    if (holding == HELD_BY_WORD && address == region->start &&
        migration->plan.sites[region->origin].kind == WIRE_SITE_FOREIGN)
        refuse_unless_lenient(migration, WIRE_REFUSED_CONFLICTING_TYPES, type, region);
}

/* For an address in no region, which may be one past the end of a rebuilt region. */
static uint64_t follow_end(const struct migration *migration, uint64_t address, enum holding holding) {
    const struct region *region = region_at(&migration->inventory, address - 1);
    if (!region || (region->flags & (REGION_REBUILT | REGION_IN_ARENA)) != REGION_REBUILT)
        return address;
    /* After a variable there may be another, without debug info. After a block there is only the allocator's header. */
    if (region->flags & REGION_VARIABLE && holding != HELD_BY_POINTER)
        return address;
    return new_start(region) + new_size_of(&migration->plan, type_of(migration, region), region->size);
}

static uint64_t follow_untyped(struct migration *migration, uint64_t slot, uint64_t address, struct region *region,
                               enum holding holding) {
    if (!region)
        return address < SMALL_NUMBERS && holding == HELD_BY_WORD ? address : follow_end(migration, address, holding);
    if (!(region->flags & REGION_REBUILT))
        return address;
    const struct wire_type *type = type_of(migration, region);
    if (address == region->start && region->flags & REGION_STARTS_ARENA) {
        check_arena_start(migration, slot, region, holding == HELD_BY_POINTER);
        return address;
    }
    if (address < SMALL_NUMBERS && holding == HELD_BY_WORD) {
        const struct wire_type *element = type->kind == WIRE_TYPE_ARRAY ? &migration->plan.types[type->target] : type;
        if (!(region->flags & REGION_IN_PLACE) && element->old.size &&
            (address - region->start) % element->old.size == 0)
            refuse_unless_lenient(migration, WIRE_REFUSED_AMBIGUOUS_WORD, type, region);
        return address;
    }
    check_word(migration, region, holding, address);
    uint64_t result, tag = 0;
    enum finding finding = locate_in(migration, region, address, NULL, &result);
    if (finding == NOT_FOUND && address % 8 && address - address % 8 >= region->start) {
        tag = address % 8;
        finding = locate_in(migration, region, address - tag, NULL, &result);
    }
    if (finding != FOUND && finding != NOT_FOUND && holding == HELD_BY_POINTER)
        refuse_unless_lenient(migration, WIRE_REFUSED_POINTS_AT_REMOVED, type, region);
    return finding == FOUND ? result + tag : address;
}

/* Whether the slot looks like the first of a std::vector's three pointers, in memory without a type such as a union. */
static bool is_vector(const struct migration *migration, uint64_t slot, const struct region *block) {
    const struct region *holder = migration->current;
    return holder && block->type == WIRE_NO_TYPE && slot >= holder->start &&
           slot + 24 <= holder->start + holder->size && !migration->lenient &&
           load_word(slot + 16) == block->start + block->size && load_word(slot + 8) - block->start <= block->size;
}

uint64_t follow_word(struct migration *migration, uint64_t slot, enum holding holding) {
    uint64_t address = load_word(slot);
    if (address < LOWEST_ADDRESS || address > ORIGIN_ADDRESS)
        return address;
    const struct wire_vptr *vptr = vptr_find(&migration->plan, address);
    if (vptr)
        return vptr_follow(migration, slot, vptr, holding != HELD_BY_MACHINE);
    struct region *region = region_at(&migration->inventory, address);
    if (region && region->start == address && holding == HELD_BY_WORD && is_vector(migration, slot, region))
        region->flags |= REGION_BY_VOID;
    if (region && region->type == WIRE_NO_TYPE && !(region->flags & REGION_BY_WORD) && !migration->lenient)
        *MIGRATION_PUSH(migration, &migration->found_by_word) = region;
    if (region && !migration->lenient)
        region->flags |= REGION_BY_WORD;
    return follow_untyped(migration, slot, address, region, holding);
}

static uint64_t follow_void(struct migration *migration, uint64_t slot, uint64_t address, struct region *region) {
    if (region && address == region->start && region->flags & REGION_REBUILT && !(region->flags & REGION_IN_PLACE) &&
        is_inferred_array(migration, region) && !site_mentions(&migration->plan, region, type_of(migration, region)) &&
        has_sizes_nearby(migration, slot, region))
        refuse_unless_lenient(migration, WIRE_REFUSED_ALSO_UNTYPED, type_of(migration, region), region);
    return follow_untyped(migration, slot, address, region, HELD_BY_POINTER);
}

/* ---- With a type ---- */

static bool is_dead_memory(const struct migration *migration, uint64_t address, const struct wire_type *type) {
    const struct mapping *mapping = mappings_find(&migration->inventory.mappings, address);
    if (!mapping || mapping->heap || mapping->stack || allocator_is_poisoned(address))
        return true;
    return !mappings_cover(&migration->inventory.mappings, address, type->old.size, false) ||
           (!mapping->writable && mapping->anonymous);
}

static bool may_be_unset(const struct migration *migration, const struct region *holder) {
    const struct wire_root *root =
        holder && holder->flags & REGION_VARIABLE ? &migration->plan.roots[holder->origin] : NULL;
    return root && root->kind == WIRE_ROOT_LOCAL && root->unconstructed;
}

/* The pointer's target type changes, but no known object of that type lies at its address. Refuses unless the pointer
 * seems stale. */
static void check_unknown_target(struct migration *migration, uint64_t address, const struct wire_type *wanted,
                                 const struct region *region, enum finding finding) {
    if (may_be_unset(migration, migration->current))
        return;
    if (!region) {
        if (!is_dead_memory(migration, address, wanted) && !is_uninitialized_local(migration, address)) {
            struct region place = {.start = address, .flags = REGION_IN_ARENA};
            refuse_unless_lenient(migration, WIRE_REFUSED_UNKNOWN_MEMORY, wanted, &place);
        }
        return;
    }
    if (wanted->old.size > region->start + region->size - address)
        return;
    bool possible = finding == FOUND_RAW;
    if (!(region->flags & (REGION_VARIABLE | REGION_DECLARED))) {
        if (region->type == WIRE_NO_TYPE)
            possible = region->flags & (REGION_BY_VOID | REGION_BY_BYTES | REGION_IS_ARENA) ||
                       (address == region->start && site_allows(&migration->plan, region, wanted)) ||
                       migration->plan.sites[region->origin].kind != WIRE_SITE_FOREIGN;
        else if (is_inferred_array(migration, region))
            possible = site_mentions(&migration->plan, region, wanted) ||
                       !site_mentions(&migration->plan, region, type_of(migration, region));
    }
    if (possible)
        refuse_unless_lenient(migration,
                              wanted->flags & WIRE_HAS_PAYLOAD && address == region->start &&
                                      !(region->flags & REGION_VARIABLE)
                                  ? WIRE_REFUSED_PAYLOAD
                                  : WIRE_REFUSED_INSIDE_UNTYPED,
                              wanted, region);
}

/* The region is rebuilt, but the pointer's type says that something else lies there. */
static uint64_t follow_cast(struct migration *migration, uint64_t slot, uint64_t address,
                            const struct wire_type *wanted, struct region *region) {
    const struct wire_type *type = type_of(migration, region);
    bool bytes = wanted->flags & WIRE_BYTE;
    if (bytes && region->flags & REGION_IN_ARENA)
        return address;
    if (!(region->flags & (REGION_VARIABLE | REGION_DECLARED)) && !site_mentions(&migration->plan, region, type) &&
        (is_inferred_array(migration, region) || (bytes && address == region->start)))
        refuse_unless_lenient(migration, bytes ? WIRE_REFUSED_ALSO_UNTYPED : WIRE_REFUSED_CONFLICTING_TYPES, type,
                              region);
    if (bytes && is_inferred_array(migration, region) && !(region->flags & REGION_IN_PLACE) &&
        has_sizes_nearby(migration, slot, region))
        refuse_unless_lenient(migration, WIRE_REFUSED_ALSO_UNTYPED, type, region);
    return follow_untyped(migration, slot, address, region, HELD_BY_MACHINE);
}

static uint64_t accept_target(struct migration *migration, struct region *region, enum finding finding,
                              uint64_t address, uint64_t result) {
    const struct wire_type *type = type_of(migration, region);
    if (finding != FOUND)
        refuse_unless_lenient(
            migration, finding == FOUND_RETYPED ? WIRE_REFUSED_POINTS_AT_RETYPED : WIRE_REFUSED_POINTS_AT_REMOVED, type,
            region);
    else if (region->flags & REGION_FIXED && type->flags & WIRE_CHANGED)
        refuse_unless_lenient(migration, WIRE_REFUSED_FIXED, type, region);
    region->flags |= REGION_BY_TYPE;
    return finding == FOUND ? result : address;
}

/* A pointer to bytes at the boundary of two variables may be the cursor of a full buffer, or may view the bytes of the
 * second variable. */
static bool may_view_bytes(const struct region *before, const struct region *region, const struct wire_type *wanted) {
    return wanted->flags & WIRE_BYTE && region && region != before && region->flags & before->flags & REGION_VARIABLE &&
           before->flags & REGION_REBUILT && !(before->flags & REGION_IN_PLACE);
}

static __attribute__((noinline)) uint64_t follow_typed(struct migration *migration, uint64_t slot,
                                                       struct region *region, const struct wire_type *wanted,
                                                       unsigned hints) {
    uint64_t address = load_word(slot);

    struct region *before = region && address > region->start ? region : region_at(&migration->inventory, address - 1);
    if (!(wanted->flags & WIRE_CHANGED) && !is_changed(migration, region) && !is_changed(migration, before))
        return address;
    if (wanted->flags & WIRE_BYTE && before != region && before && before->flags & REGION_IN_ARENA)
        before = NULL; /* taken for the cursor of the arena's allocator */
    if (!region && means_neighbour(migration, before, wanted, hints))
        before = NULL;
    if (wanted->flags & WIRE_BYTE && region && address == region->start && region->flags & REGION_STARTS_ARENA)
        return address;

    uint64_t start = 0, end = 0;
    enum finding at_start = locate_in(migration, region, address, wanted, &start), at_end = NOT_FOUND;
    bool prefers_end = hints & WIRE_HINT_END && before && ends_an_array(&migration->plan, before, address, wanted);
    if ((at_start >= FOUND_RAW || prefers_end) && before && wanted->old.size &&
        wanted->old.size <= address - before->start)
        at_end = locate_in(migration, before, address - wanted->old.size, wanted, &end);
    if (before && before != region && before->flags & REGION_IN_ARENA && before->size == wanted->old.size &&
        !(hints & WIRE_HINT_END))
        at_end = NOT_FOUND; /* more likely the next object in the arena, which nobody declared */
    /* Inside one object, a name such as `path_end` may as well mean the last element of something. That matters only if
     * the edit separates the two readings. */
    bool edit_separates = before == region && at_start == FOUND && start != end + wanted->new.size;
    if (at_end < FOUND_REMOVED && (prefers_end ? edit_separates : may_view_bytes(before, region, wanted)))
        refuse_unless_lenient(migration, WIRE_REFUSED_END_OR_START, type_of(migration, before), before);
    if (at_end == FOUND || at_end == FOUND_DROPPED)
        return accept_target(migration, before, FOUND, address, at_end == FOUND ? end + wanted->new.size : end);
    if (at_start == FOUND_REMOVED && wanted->flags & WIRE_NODE_LINKS)
        return address; /* a removed container is destroyed where it is */
    if (at_start < FOUND_RAW)
        return accept_target(migration, region, at_start, address, start);
    if (wanted->flags & WIRE_CHANGED && !(region && begins_with(&migration->plan, type_of(migration, region), wanted)))
        check_unknown_target(migration, address, wanted, region, at_start);
    return region && region->flags & REGION_REBUILT ? follow_cast(migration, slot, address, wanted, region) : address;
}

uint64_t follow_pointer(struct migration *migration, uint64_t slot, const struct wire_type *target, unsigned hints) {
    uint64_t address = load_word(slot);
    if (address < LOWEST_ADDRESS)
        return address;
    struct region *region = region_near(&migration->inventory, migration->current, address);
    const struct wire_vptr *vptr = region ? NULL : vptr_find(&migration->plan, address);
    if (vptr)
        return vptr_follow(migration, slot, vptr, true);
    if (!region)
        cookie_check_pointer(migration, address);
    if (target->flags & WIRE_DYNAMIC && !(hints & WIRE_HINT_END))
        vptr_check_object(migration, address, region);
    if (target == migration->plan.types || (target->flags & WIRE_BYTE && hints & WIRE_HINT_STORAGE))
        return !region && means_neighbour(migration, region_at(&migration->inventory, address - 1), target, hints)
                   ? address
                   : follow_void(migration, slot, address, region);
    /* A fast path: nearly all pointers lead to an element of a block of their own type. */
    if (region && target == type_of(migration, region) && !hints &&
        !(region->flags & (REGION_FIXED | REGION_IN_ARENA)) && !(target->flags & (WIRE_FLEXIBLE | WIRE_BYTE))) {
        uint64_t offset = address - region->start;
        if (!offset)
            return new_start(region);
        if (offset % target->old.size == 0)
            return new_start(region) + offset / target->old.size * target->new.size;
    }
    return follow_typed(migration, slot, region, target, hints);
}
