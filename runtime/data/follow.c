/* Decides where a pointer leads after the migration.
 *
 * A typed pointer leads to the object of its type that starts at its address, or else to the end of the one that stops
 * there. One that finds neither is stale and stays as it is, unless it may be a cast into an arena or the like, whose
 * other contents Graft can't know; that is refused. A pointer without a type leads to whatever starts there. */
#include "data/mappings.h"
#include "data/regions.h"
#include "data/run.h"
#include "heap/allocator.h"
#include "heap/shadow.h"
#include "wire/migration.h"

#define SMALL_NUMBERS (UINT64_C(1) << 32) /* a program that isn't position-independent has its data among them */

static uint64_t new_start(const struct region *region) {
    return (region->flags & (REGION_REBUILT | REGION_IN_PLACE)) == REGION_REBUILT ? region->fresh : region->start;
}

static bool is_changed(const struct run *run, const struct region *region) {
    return region && (region->flags & REGION_REBUILT || type_of(run, region)->flags & WIRE_CHANGED);
}

static void object_to(struct run *run, enum wire_refusal why, const struct wire_type *type,
                      const struct region *region) {
    if (!run->lenient)
        refuse(run, why, type, region);
}

static enum finding locate_in(const struct run *run, const struct region *region, uint64_t address,
                              const struct wire_type *wanted, uint64_t *result) {
    if (!region || region->type == WIRE_NO_TYPE)
        return NOT_FOUND;
    enum finding finding = locate_live(run, region, address, wanted, result);
    *result += new_start(region);
    return finding;
}

/* Whether a pointer to the end of `before`, where no region begins, leads to something that has no debug info. */
static bool means_neighbour(const struct run *run, const struct region *before, const struct wire_type *wanted,
                            unsigned hints) {
    if (!before || !(before->flags & REGION_VARIABLE) || hints & WIRE_HINT_END)
        return false;
    const struct wire_root *root = &run->roots[before->origin];
    if (root->may_precede_text)
        return wanted == run->types || wanted->flags & WIRE_CHARACTER ||
               (wanted->kind == WIRE_TYPE_NUMBER && wanted->old.size == root->character_size);
    return root->neighbour_size && (!wanted->old.size || root->neighbour_size % wanted->old.size == 0);
}

/* ---- Without a type ---- */

/* An allocator or a generic container keeps a stride, a capacity or a fill level beside its pointer. */
static bool has_sizes_nearby(const struct run *run, uint64_t slot, const struct region *block) {
    const struct region *holder = region_at(run, slot);
    if (!holder || holder->size == 8)
        return true;
    uint64_t stride = type_of(run, block)->old.size;
    uint64_t first = slot - holder->start > 32 ? slot - 32 : holder->start;
    for (uint64_t at = first; at + 4 <= holder->start + holder->size && at < slot + 40; at += 4) {
        uint32_t number;
        memcpy(&number, (const void *)at, sizeof number);
        if (at - slot >= 8 && number && number <= block->size && number % stride == 0)
            return true;
    }
    return false;
}

/* A pointer without a type to the first byte of an arena is taken for the allocator's, if that is safe. */
static void check_arena_start(struct run *run, uint64_t slot, struct region *guest, bool is_void) {
    const struct region *holder = region_at(run, slot);
    if (!is_void || (holder && holder->flags & REGION_FIXED) || guest->flags & REGION_IN_PLACE)
        return;
    /* One void * to the first byte of a heap arena must be its owner. With any other, there is no telling. */
    const struct region *host = host_at(run, guest->start);
    if (guest->flags & REGION_BY_VOID || guest->flags & REGION_BY_BYTES || (host && host->flags & REGION_VARIABLE))
        object_to(run, WIRE_REFUSED_ARENA_START, type_of(run, guest), guest);
    guest->flags |= REGION_BY_VOID;
}

static void check_word(struct run *run, const struct region *region, enum holding holding, uint64_t address) {
    const struct wire_type *type = type_of(run, region);
    if (region->flags & (REGION_VARIABLE | REGION_DECLARED) || !(type->flags & WIRE_CHANGED))
        return;
    /* A library made the block and still points at it: the game's pointer may be the stale one. */
    if (holding == HELD_BY_WORD && address == region->start && run->sites[region->origin].kind == WIRE_SITE_FOREIGN)
        object_to(run, WIRE_REFUSED_CONFLICTING_TYPES, type, region);
}

static uint64_t follow_end(const struct run *run, uint64_t address, enum holding holding) {
    const struct region *region = region_at(run, address - 1);
    if (!region || (region->flags & (REGION_REBUILT | REGION_GUEST)) != REGION_REBUILT)
        return address;
    /* After a variable there may be another, without debug info. After a block there is only the allocator's header. */
    if (region->flags & REGION_VARIABLE && holding != HELD_BY_POINTER)
        return address;
    return new_start(region) + new_size_of(run, type_of(run, region), region->size);
}

static uint64_t follow_untyped(struct run *run, uint64_t slot, uint64_t address, struct region *region,
                               enum holding holding) {
    if (!region)
        return address < SMALL_NUMBERS && holding == HELD_BY_WORD ? address : follow_end(run, address, holding);
    if (!(region->flags & REGION_REBUILT))
        return address;
    const struct wire_type *type = type_of(run, region);
    if (address == region->start && region->flags & REGION_FIRST_GUEST) {
        check_arena_start(run, slot, region, holding == HELD_BY_POINTER);
        return address;
    }
    if (address < SMALL_NUMBERS && holding == HELD_BY_WORD) {
        const struct wire_type *element = type->kind == WIRE_TYPE_ARRAY ? &run->types[type->target] : type;
        if (!(region->flags & REGION_IN_PLACE) && element->old.size &&
            (address - region->start) % element->old.size == 0)
            object_to(run, WIRE_REFUSED_AMBIGUOUS_WORD, type, region);
        return address;
    }
    check_word(run, region, holding, address);
    uint64_t result, tag = 0;
    enum finding finding = locate_in(run, region, address, NULL, &result);
    if (finding == NOT_FOUND && address % 8 && address - address % 8 >= region->start) {
        tag = address % 8;
        finding = locate_in(run, region, address - tag, NULL, &result);
    }
    if (finding != FOUND && finding != NOT_FOUND && holding == HELD_BY_POINTER)
        object_to(run, WIRE_REFUSED_POINTS_AT_REMOVED, type, region);
    return finding == FOUND ? result + tag : address;
}

/* Where there is no type, as in a union, a std::vector is three words. */
static bool is_vector(const struct run *run, uint64_t slot, const struct region *block) {
    const struct region *holder = run->current;
    return holder && block->type == WIRE_NO_TYPE && slot >= holder->start &&
           slot + 24 <= holder->start + holder->size && !run->lenient &&
           load_word(slot + 16) == block->start + block->size && load_word(slot + 8) - block->start <= block->size;
}

uint64_t follow_word(struct run *run, uint64_t slot, enum holding holding) {
    uint64_t address = load_word(slot);
    if (address < LOWEST_ADDRESS || address > ORIGIN_ADDRESS)
        return address;
    const struct wire_vptr *vptr = vptr_find(run, address);
    if (vptr)
        return vptr_follow(run, slot, vptr, holding != HELD_BY_MACHINE);
    struct region *region = region_at(run, address);
    if (region && region->start == address && holding == HELD_BY_WORD && is_vector(run, slot, region))
        region->flags |= REGION_BY_VOID;
    if (region && region->type == WIRE_NO_TYPE && !(region->flags & REGION_BY_WORD) && !run->lenient)
        *(struct region **)run_add(run, &run->queue, sizeof(struct region *)) = region;
    if (region && !run->lenient)
        region->flags |= REGION_BY_WORD;
    return follow_untyped(run, slot, address, region, holding);
}

static uint64_t follow_void(struct run *run, uint64_t slot, uint64_t address, struct region *region) {
    if (region && address == region->start && region->flags & REGION_REBUILT && !(region->flags & REGION_IN_PLACE) &&
        is_inferred_array(run, region) && !site_mentions(run, region, type_of(run, region)) &&
        has_sizes_nearby(run, slot, region))
        object_to(run, WIRE_REFUSED_ALSO_UNTYPED, type_of(run, region), region);
    return follow_untyped(run, slot, address, region, HELD_BY_POINTER);
}

/* ---- With a type ---- */

static bool is_dead_memory(const struct run *run, uint64_t address, const struct wire_type *type) {
    const struct mapping *mapping = mappings_find(&run->mappings, address);
    if (!mapping || mapping->heap || mapping->stack || allocator_is_poisoned(address))
        return true;
    return !mappings_cover(&run->mappings, address, type->old.size, false) ||
           (!mapping->writable && mapping->anonymous);
}

static bool may_be_unset(const struct run *run, const struct region *holder) {
    const struct wire_root *root = holder && holder->flags & REGION_VARIABLE ? &run->roots[holder->origin] : NULL;
    return root && root->kind == WIRE_ROOT_LOCAL && root->unconstructed;
}

/* The type changes, but the pointer leads to nothing that is known to be of it. */
static void check_unplaced(struct run *run, uint64_t address, const struct wire_type *wanted,
                           const struct region *region, enum finding finding) {
    if (may_be_unset(run, run->current))
        return;
    if (!region) {
        if (!is_dead_memory(run, address, wanted) && !is_stack_litter(run, address)) {
            struct region place = {.start = address, .flags = REGION_GUEST};
            object_to(run, WIRE_REFUSED_UNKNOWN_MEMORY, wanted, &place);
        }
        return;
    }
    if (wanted->old.size > region->start + region->size - address)
        return;
    bool possible = finding == FOUND_RAW;
    if (!(region->flags & (REGION_VARIABLE | REGION_DECLARED))) {
        if (region->type == WIRE_NO_TYPE)
            possible = region->flags & (REGION_BY_VOID | REGION_BY_BYTES | REGION_HOST) ||
                       (address == region->start && site_allows(run, region, wanted)) ||
                       run->sites[region->origin].kind != WIRE_SITE_FOREIGN;
        else if (is_inferred_array(run, region))
            possible = site_mentions(run, region, wanted) || !site_mentions(run, region, type_of(run, region));
    }
    if (possible)
        object_to(run,
                  wanted->flags & WIRE_HAS_PAYLOAD && address == region->start && !(region->flags & REGION_VARIABLE)
                      ? WIRE_REFUSED_PAYLOAD
                      : WIRE_REFUSED_INSIDE_UNTYPED,
                  wanted, region);
}

/* The region changes, but the pointer takes it for something else. */
static uint64_t follow_cast(struct run *run, uint64_t slot, uint64_t address, const struct wire_type *wanted,
                            struct region *region) {
    const struct wire_type *type = type_of(run, region);
    bool bytes = wanted->flags & WIRE_BYTE;
    if (bytes && region->flags & REGION_GUEST)
        return address;
    if (!(region->flags & (REGION_VARIABLE | REGION_DECLARED)) && !site_mentions(run, region, type) &&
        (is_inferred_array(run, region) || (bytes && address == region->start)))
        object_to(run, bytes ? WIRE_REFUSED_ALSO_UNTYPED : WIRE_REFUSED_CONFLICTING_TYPES, type, region);
    if (bytes && is_inferred_array(run, region) && !(region->flags & REGION_IN_PLACE) &&
        has_sizes_nearby(run, slot, region))
        object_to(run, WIRE_REFUSED_ALSO_UNTYPED, type, region);
    return follow_untyped(run, slot, address, region, HELD_BY_MACHINE);
}

static uint64_t arrive(struct run *run, struct region *region, enum finding finding, uint64_t address,
                       uint64_t result) {
    const struct wire_type *type = type_of(run, region);
    if (finding != FOUND)
        object_to(run, finding == FOUND_RETYPED ? WIRE_REFUSED_POINTS_AT_RETYPED : WIRE_REFUSED_POINTS_AT_REMOVED, type,
                  region);
    else if (region->flags & REGION_FIXED && type->flags & WIRE_CHANGED)
        object_to(run, WIRE_REFUSED_FIXED, type, region);
    region->flags |= REGION_BY_TYPE;
    return finding == FOUND ? result : address;
}

/* A pointer to bytes may be a full buffer's cursor, or a view of the variable after that, whatever its type. */
static bool may_view_bytes(const struct region *before, const struct region *region, const struct wire_type *wanted) {
    return wanted->flags & WIRE_BYTE && region && region != before && region->flags & before->flags & REGION_VARIABLE &&
           before->flags & REGION_REBUILT && !(before->flags & REGION_IN_PLACE);
}

static __attribute__((noinline)) uint64_t follow_typed(struct run *run, uint64_t slot, struct region *region,
                                                       const struct wire_type *wanted, unsigned hints) {
    uint64_t address = load_word(slot);

    struct region *before = region && address > region->start ? region : region_at(run, address - 1);
    if (!(wanted->flags & WIRE_CHANGED) && !is_changed(run, region) && !is_changed(run, before))
        return address;
    if (wanted->flags & WIRE_BYTE && before != region && before && before->flags & REGION_GUEST)
        before = NULL; /* the allocator's cursor */
    if (!region && means_neighbour(run, before, wanted, hints))
        before = NULL;
    if (wanted->flags & WIRE_BYTE && region && address == region->start && region->flags & REGION_FIRST_GUEST)
        return address;

    uint64_t start = 0, end = 0;
    enum finding at_start = locate_in(run, region, address, wanted, &start), at_end = NOT_FOUND;
    bool prefers_end = hints & WIRE_HINT_END && before && ends_an_array(run, before, address, wanted);
    if ((at_start >= FOUND_RAW || prefers_end) && before && wanted->old.size &&
        wanted->old.size <= address - before->start)
        at_end = locate_in(run, before, address - wanted->old.size, wanted, &end);
    if (before && before != region && before->flags & REGION_GUEST && before->size == wanted->old.size &&
        !(hints & WIRE_HINT_END))
        at_end = NOT_FOUND; /* more likely the next object in the arena, which nobody declared */
    /* Inside one object, a name such as `path_end` may as well mean the last of something. */
    bool parts = before == region && at_start == FOUND && start != end + wanted->new.size;
    if (at_end < FOUND_REMOVED && (prefers_end ? parts : may_view_bytes(before, region, wanted)))
        object_to(run, WIRE_REFUSED_END_OR_START, type_of(run, before), before);
    if (at_end == FOUND || at_end == FOUND_DROPPED)
        return arrive(run, before, FOUND, address, at_end == FOUND ? end + wanted->new.size : end);
    if (at_start == FOUND_REMOVED && wanted->flags & WIRE_NODE_LINKS)
        return address; /* a removed container is destroyed where it is */
    if (at_start < FOUND_RAW)
        return arrive(run, region, at_start, address, start);
    if (wanted->flags & WIRE_CHANGED && !(region && begins_with(run, type_of(run, region), wanted)))
        check_unplaced(run, address, wanted, region, at_start);
    return region && region->flags & REGION_REBUILT ? follow_cast(run, slot, address, wanted, region) : address;
}

uint64_t follow_pointer(struct run *run, uint64_t slot, const struct wire_type *target, unsigned hints) {
    uint64_t address = load_word(slot);
    if (address < LOWEST_ADDRESS)
        return address;
    struct region *region = target_region(run, address);
    const struct wire_vptr *vptr = region ? NULL : vptr_find(run, address);
    if (vptr)
        return vptr_follow(run, slot, vptr, true);
    if (!region)
        check_before_array(run, address);
    if (target->flags & WIRE_DYNAMIC && !(hints & WIRE_HINT_END))
        check_complete_object(run, address, region);
    if (target == run->types || (target->flags & WIRE_BYTE && hints & WIRE_HINT_STORAGE))
        return !region && means_neighbour(run, region_at(run, address - 1), target, hints)
                   ? address
                   : follow_void(run, slot, address, region);
    /* Nearly all lead to an element of a block of their own type. */
    if (region && target == type_of(run, region) && !hints && !(region->flags & (REGION_FIXED | REGION_GUEST)) &&
        !(target->flags & (WIRE_FLEXIBLE | WIRE_BYTE))) {
        uint64_t offset = address - region->start;
        if (!offset)
            return new_start(region);
        if (offset % target->old.size == 0)
            return new_start(region) + offset / target->old.size * target->new.size;
    }
    return follow_typed(run, slot, region, target, hints);
}
