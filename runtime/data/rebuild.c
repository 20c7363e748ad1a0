/* Gives each region of a changed type its new storage, and then converts its objects into that storage. All storage is
 * allocated first, since any object may point at any other. A region whose size stays the same is built in a temporary
 * block and copied back at the end, so that it keeps its address. */
#include "data/rebuild.h"

#include "data/convert.h"
#include "data/cpp_arrays.h"
#include "data/locate.h"
#include "heap/allocator.h"
#include "heap/shadow.h"
#include "system/machine.h"

static void allocate(struct migration *migration, struct region *region, uint64_t size, uint64_t alignment,
                     uint64_t origin) {
    uint64_t cookie = cookie_size(region);
    void *block = allocator_allocate((const void *)(region->start - cookie), cookie + size, alignment, origin);
    if (!block)
        refuse(migration, WIRE_REFUSED_NO_MEMORY, type_of(migration, region), region);
    if (cookie)
        store_word((uint64_t)block, load_word(region->start - cookie));
    region->new_address = (uint64_t)block + cookie;
    region->flags |= REGION_REBUILT | REGION_ALLOCATED;
}

static void place_variable(struct migration *migration, struct region *region) {
    const struct wire_root *root = &migration->plan.roots[region->origin];
    if (!root->new_copy)
        return;
    if (!mappings_cover(&migration->inventory.mappings, root->new_copy, root->new_copy_size,
                        root->kind == WIRE_ROOT_THREAD_LOCAL) ||
        (root->initial && !mappings_cover(&migration->inventory.mappings, root->initial, root->new_copy_size, false)))
        refuse(migration, WIRE_REFUSED_BAD_PLAN, NULL, region);
    region->flags |= REGION_REBUILT;
    region->new_address = root->new_copy;
    if (root->kind == WIRE_ROOT_THREAD_LOCAL && root->initial)
        memcpy((void *)root->new_copy, (const void *)root->initial, root->new_copy_size);
    if (root->moves)
        return;
    allocate(migration, region, region->size, 0, ORIGIN_UNKNOWN);
    memcpy((void *)region->new_address, (const void *)root->new_copy,
           root->new_copy_size < region->size ? root->new_copy_size : region->size);
    region->flags |= REGION_IN_PLACE;
    migration->inventory.has_in_place = true;
}

static void place_block(struct migration *migration, struct region *region) {
    const struct wire_type *type = type_of(migration, region);
    uint64_t size = new_size_of(&migration->plan, type, region->size),
             alignment = type->alignment ? type->alignment : 1;
    if (type->flags & WIRE_HAS_PAYLOAD && is_inferred_array(migration, region) &&
        !is_vector_storage(&migration->inventory, region))
        refuse(migration, WIRE_REFUSED_PAYLOAD, type, region);
    if (type->flags & (WIRE_HAD_DESTRUCTOR | WIRE_HAS_DESTRUCTOR))
        cookie_check_block(migration, region);
    if (size == region->size && type->old.size == type->new.size && region->start % alignment == 0 &&
        !(type->flags & WIRE_DESTROYS)) {
        allocate(migration, region, size, alignment, ORIGIN_UNKNOWN);
        region->flags |= REGION_IN_PLACE;
        migration->inventory.has_in_place = true;
        return;
    }
    uint64_t origin =
        region->flags & REGION_IN_ARENA ? ORIGIN_UNKNOWN : shadow_origin(region->start - cookie_size(region));
    if (origin & ORIGIN_ALIGNED) {
        uint64_t old_alignment = (region->start | MACHINE_PAGE_SIZE) & -(region->start | MACHINE_PAGE_SIZE);
        alignment = old_alignment > alignment ? old_alignment : alignment;
    }
    allocate(migration, region, size, alignment, origin);
}

static void place(void *user, struct region *region) {
    struct migration *migration = user;
    if (region->flags & REGION_VARIABLE)
        place_variable(migration, region);
    else if (type_of(migration, region)->flags & WIRE_CHANGED)
        place_block(migration, region);
    if (!(region->flags & REGION_REBUILT))
        *MIGRATION_PUSH(migration, &migration->inventory.kept) = region;
}

/* A constant needs no conversion: it can only have held its initializer, and the new copy has the new initializer. */
static bool is_constant(const struct migration *migration, const struct region *region) {
    const struct wire_root *root = &migration->plan.roots[region->origin];
    return !mappings_cover(&migration->inventory.mappings, region->start, region->size, true) ||
           !mappings_cover(&migration->inventory.mappings, region->new_address,
                           root->moves ? root->new_copy_size : region->size, true);
}

static void build(void *user, struct region *region) {
    struct migration *migration = user;
    if (!(region->flags & REGION_REBUILT))
        return;
    const struct wire_type *type = type_of(migration, region);
    migration->current = region;
    if (!(region->flags & REGION_VARIABLE)) {
        uint64_t size = new_size_of(&migration->plan, type, region->size);
        memset((void *)region->new_address, 0, size);
        uint64_t used = size_in_use(&migration->inventory, region);
        /* The count of strong references follows the vptr. At 0, the object in the block has been destroyed. */
        bool unconstructed = type->flags & WIRE_SHARED_PTR_BLOCK && !(uint32_t)load_word(region->start + 8);
        if (used)
            convert(migration, type, region->new_address, size, region->start, used, 0, unconstructed);
    } else if (migration->plan.roots[region->origin].unconstructed) {
        return;
    } else if (is_constant(migration, region)) {
        migration->counts[region->type]++;
    } else {
        const struct wire_root *root = &migration->plan.roots[region->origin];
        uint64_t size = region->size, room = root->moves ? root->new_copy_size : region->size;
        if (type->old.size > size || type->new.size > room)
            refuse(migration, WIRE_REFUSED_BAD_PLAN, type, region);
        convert(migration, type, region->new_address, room, region->start, size, root->hints, false);
    }
}

/* Refuses if an arena is rebuilt. The game's allocator would lose track of the blocks in it. */
static void check_arenas(struct migration *migration) {
    const struct region *declared_blocks = migration->inventory.declared.all.items;
    for (size_t i = 0; i < migration->inventory.declared.all.count; i++) {
        const struct region *arena = declared_blocks[i].flags & REGION_IN_ARENA
                                         ? variable_or_block_at(&migration->inventory, declared_blocks[i].start)
                                         : NULL;
        if (arena && arena->flags & REGION_REBUILT)
            refuse(migration, WIRE_REFUSED_ALSO_UNTYPED, type_of(migration, arena), arena);
    }
}

void rebuild(struct migration *migration) {
    for_each_region(&migration->inventory, place, migration);
    check_arenas(migration);
    for_each_region(&migration->inventory, build, migration);
    migration->current = NULL;
}
