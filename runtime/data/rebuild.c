/* Gives each region of a changed type its new storage, and then builds it there. All storage comes first, since any
 * object may point at any other. A region whose size stays is built aside and copied back, so it keeps its address. */
#include "data/mappings.h"
#include "data/regions.h"
#include "data/run.h"
#include "heap/allocator.h"
#include "heap/shadow.h"
#include "system/machine.h"
#include "wire/migration.h"

static void allocate(struct run *run, struct region *region, uint64_t size, uint64_t alignment, uint64_t origin) {
    uint64_t lead = lead_of(region);
    void *block = allocator_allocate((const void *)(region->start - lead), lead + size, alignment, origin);
    if (!block)
        refuse(run, WIRE_REFUSED_NO_MEMORY, type_of(run, region), region);
    if (lead)
        store_word((uint64_t)block, load_word(region->start - lead));
    region->fresh = (uint64_t)block + lead;
    region->flags |= REGION_REBUILT | REGION_ALLOCATED;
}

static void place_variable(struct run *run, struct region *region) {
    const struct wire_root *root = &run->roots[region->origin];
    if (!root->new_copy)
        return;
    if (!mappings_cover(&run->mappings, root->new_copy, root->new_copy_size, root->kind == WIRE_ROOT_THREAD_LOCAL) ||
        (root->initial && !mappings_cover(&run->mappings, root->initial, root->new_copy_size, false)))
        refuse(run, WIRE_REFUSED_BAD_PLAN, NULL, region);
    region->flags |= REGION_REBUILT;
    region->fresh = root->new_copy;
    if (root->kind == WIRE_ROOT_THREAD_LOCAL && root->initial)
        memcpy((void *)root->new_copy, (const void *)root->initial, root->new_copy_size);
    if (root->moves)
        return;
    allocate(run, region, region->size, 0, ORIGIN_UNKNOWN);
    memcpy((void *)region->fresh, (const void *)root->new_copy,
           root->new_copy_size < region->size ? root->new_copy_size : region->size);
    region->flags |= REGION_IN_PLACE;
    run->copies_back = true;
}

static void place_block(struct run *run, struct region *region) {
    const struct wire_type *type = type_of(run, region);
    uint64_t size = new_size_of(run, type, region->size), alignment = type->alignment ? type->alignment : 1;
    if (type->flags & WIRE_HAS_PAYLOAD && is_inferred_array(run, region) && !is_vector_storage(run, region))
        refuse(run, WIRE_REFUSED_PAYLOAD, type, region);
    if (type->flags & (WIRE_HAD_DESTRUCTOR | WIRE_HAS_DESTRUCTOR))
        check_length(run, region);
    if (size == region->size && type->old.size == type->new.size && region->start % alignment == 0 &&
        !(type->flags & WIRE_DESTROYS)) {
        allocate(run, region, size, alignment, ORIGIN_UNKNOWN);
        region->flags |= REGION_IN_PLACE;
        run->copies_back = true;
        return;
    }
    uint64_t origin = region->flags & REGION_GUEST ? ORIGIN_UNKNOWN : shadow_origin(region->start - lead_of(region));
    if (origin & ORIGIN_ALIGNED) {
        uint64_t had = (region->start | MACHINE_PAGE_SIZE) & -(region->start | MACHINE_PAGE_SIZE);
        alignment = had > alignment ? had : alignment;
    }
    allocate(run, region, size, alignment, origin);
}

static void place(struct run *run, struct region *region) {
    if (region->flags & REGION_VARIABLE)
        place_variable(run, region);
    else if (type_of(run, region)->flags & WIRE_CHANGED)
        place_block(run, region);
    if (!(region->flags & REGION_REBUILT))
        *(struct region **)run_add(run, &run->staying, sizeof(struct region *)) = region;
}

/* A constant can only have held its initializer, and the new copy has the new one. */
static bool is_constant(const struct run *run, const struct region *region) {
    const struct wire_root *root = &run->roots[region->origin];
    return !mappings_cover(&run->mappings, region->start, region->size, true) ||
           !mappings_cover(&run->mappings, region->fresh, root->moves ? root->new_copy_size : region->size, true);
}

static void build(struct run *run, struct region *region) {
    if (!(region->flags & REGION_REBUILT))
        return;
    const struct wire_type *type = type_of(run, region);
    run->current = region;
    if (!(region->flags & REGION_VARIABLE)) {
        uint64_t size = new_size_of(run, type, region->size);
        memset((void *)region->fresh, 0, size);
        uint64_t used = size_in_use(run, region);
        run->unconstructed = type->flags & WIRE_SHARED_PTR_BLOCK && !(uint32_t)load_word(region->start + 8);
        if (used)
            convert(run, type, region->fresh, size, region->start, used, 0);
        run->unconstructed = false;
    } else if (run->roots[region->origin].unconstructed) {
        return;
    } else if (is_constant(run, region)) {
        run->counts[region->type]++;
    } else {

        const struct wire_root *root = &run->roots[region->origin];
        uint64_t size = region->size, room = root->moves ? root->new_copy_size : region->size;
        if (type->old.size > size || type->new.size > room)
            refuse(run, WIRE_REFUSED_BAD_PLAN, type, region);
        convert(run, type, region->fresh, room, region->start, size, root->hints);
    }
}

/* The game's allocator would lose track of its blocks if the memory that it carves up moved. */
static void check_hosts(struct run *run) {
    const struct region *guests = run->declared.all.items;
    for (size_t i = 0; i < run->declared.all.count; i++) {
        const struct region *host = guests[i].flags & REGION_GUEST ? host_at(run, guests[i].start) : NULL;
        if (host && host->flags & REGION_REBUILT)
            refuse(run, WIRE_REFUSED_ALSO_UNTYPED, type_of(run, host), host);
    }
}

void rebuild(struct run *run) {
    for_each_region(run, place);
    check_hosts(run);
    for_each_region(run, build);
    run->current = NULL;
}
