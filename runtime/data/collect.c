/* Lists the regions: the plan's variables, the blocks in the shadow, and the blocks declared with GRAFT_BLOCK().
 * Variables and declared blocks have their types from the start. The other blocks get theirs in discover.c. */
#include "data/collect.h"

#include "data/locate.h"
#include "data/sites.h"
#include "heap/declared.h"
#include "heap/shadow.h"
#include "system/library.h"
#include "system/machine.h"

enum {
    SMALL_BLOCK = 1 << 16 /* malloc() gives no block this small a mapping of its own */
};

static void index_regions(struct migration *migration, struct regions *regions) {
    if (!regions_index(regions, &migration->scratch))
        refuse(migration, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
}

/* Sorts and indexes the regions. Of two that overlap, the one with the higher priority stays. */
static void remove_overlaps(struct migration *migration, struct regions *regions) {
    ARRAY_SORT(&regions->all);
    struct region *all = regions->all.items;
    size_t kept = 0;
    for (size_t i = 0; i < regions->all.count; i++) {
        struct region *last = kept ? &all[kept - 1] : NULL;
        if (!last || all[i].start >= last->start + last->size) {
            all[kept++] = all[i];
            continue;
        }
        bool replaces = all[i].priority > last->priority;
        if (regions == &migration->inventory.declared)
            *MIGRATION_PUSH(migration, &migration->inventory.stale_declarations) =
                replaces ? last->start : all[i].start;
        if (replaces)
            *last = all[i];
    }
    regions->all.count = kept;
    for (size_t i = 0; i < kept; i++)
        all[i].priority = 0;
    index_regions(migration, regions);
}

static void collect_variables(struct migration *migration) {
    for (uint32_t i = 0; i < plan_count(&migration->plan, WIRE_ROOTS); i++) {
        const struct wire_root *root = &migration->plan.roots[i];
        if (!root->size || !mappings_cover(&migration->inventory.mappings, root->address, root->size, false))
            continue;
        *MIGRATION_PUSH(migration, &migration->inventory.variables.all) = (struct region){
            .start = root->address,
            .size = root->size,
            .flags = REGION_VARIABLE | (root->kind < WIRE_ROOT_LOCAL || root->new_copy ? 0 : REGION_FIXED),
            .priority = root->new_copy ? UINT64_MAX : root->size,
            .type = root->type,
            .origin = i,
        };
    }
    remove_overlaps(migration, &migration->inventory.variables);
}

static uint32_t marked_type(const struct plan *plan, uint64_t marker) {
    for (size_t i = 0; i < plan_count(plan, WIRE_TYPE_MARKERS); i++)
        if (plan->type_markers[i].address == marker)
            return (uint32_t)plan->type_markers[i].type;
    return WIRE_NO_TYPE;
}

/* Whether the runtime has allocated the block, or the plan lies in it. */
static bool is_own(const struct migration *migration, const struct block *block) {
    uint64_t site = block->origin & ORIGIN_ADDRESS;
    return library_contains(site) || (uint64_t)migration->plan.header - block->start < block->size;
}

/* Adds the blocks that start in a mapping at `from` or later. Returns where the last one ends, which may be in the next
 * mapping. */
static uint64_t collect_blocks_in(struct migration *migration, struct mapping *mapping, uint64_t from) {
    uint64_t last_origin = 0;
    struct region previous = {0};
    for (struct block block; shadow_next(from, mapping->end, &block);) {
        from = block.start + (block.size < SHADOW_GRANULE ? SHADOW_GRANULE : block.size);
        mapping->heap |= block.size < SMALL_BLOCK;
        if (!block.size)
            continue;
        if (block.start + block.size > mapping->end &&
            !mappings_cover(&migration->inventory.mappings, block.start, block.size, false))
            continue;
        if (block.origin != last_origin) {
            last_origin = block.origin;
            previous.type =
                block.origin & ORIGIN_DECLARED ? marked_type(&migration->plan, block.origin & ORIGIN_ADDRESS) : 0;
            previous.origin = site_at(&migration->plan, block.origin & ORIGIN_ADDRESS);
        }
        struct region *region = MIGRATION_PUSH(migration, &migration->inventory.blocks.all);
        *region = (struct region){.start = block.start, .size = block.size, .origin = previous.origin};
        if (is_own(migration, &block)) {
            region->flags = REGION_OWN | REGION_DECLARED;
        } else if (previous.type && type_fits(&migration->plan, &migration->plan.types[previous.type], block.size)) {
            region->type = previous.type;
            region->flags = REGION_DECLARED;
        }
    }
    return from;
}

static void collect_blocks(struct migration *migration) {
    struct mapping *mappings = migration->inventory.mappings.items;
    uint64_t from = 0;
    for (size_t i = 0; i < migration->inventory.mappings.count; i++) {
        if (!migration->inventory.tracked)
            mappings[i].heap = false;
        else if (mappings[i].writable)
            from = collect_blocks_in(migration, &mappings[i], from > mappings[i].start ? from : mappings[i].start);
    }
    index_regions(migration, &migration->inventory.blocks);
}

/* Whether the memory of a declared block has been freed or unmapped since. */
static bool is_stale(const struct migration *migration, const struct region *declared, const struct region *arena) {
    if (arena)
        return declared->start + declared->size > arena->start + arena->size;
    return !mappings_cover(&migration->inventory.mappings, declared->start, declared->size, true) ||
           mappings_find(&migration->inventory.mappings, declared->start)->heap;
}

/* Whether the declared block lies in a variable whose own type has such objects there already. */
static bool is_redundant(const struct migration *migration, const struct region *declared, const struct region *arena) {
    uint64_t ignored;
    return arena && arena->flags & REGION_VARIABLE &&
           locate(&migration->plan, type_of(migration, arena), arena->size, declared->start - arena->start,
                  type_of(migration, declared), &ignored) < FOUND_RAW;
}

static void collect_declaration(struct migration *migration, const struct declaration *declaration) {
    struct region declared = {.start = declaration->address,
                              .size = declaration->count * declaration->size,
                              .flags = REGION_DECLARED,
                              .priority = declaration->serial,
                              .type = marked_type(&migration->plan, declaration->type_marker)};
    if (!declared.size || type_of(migration, &declared)->old.size != declaration->size)
        return;
    if (declaration->address == declaration->original) {
        struct region *arena = variable_or_block_at(&migration->inventory, declared.start);
        if (is_stale(migration, &declared, arena) || is_redundant(migration, &declared, arena)) {
            *MIGRATION_PUSH(migration, &migration->inventory.stale_declarations) = declared.start;
            return;
        }
        bool first = arena ? arena->start == declared.start : declared.start % MACHINE_PAGE_SIZE == 0;
        declared.flags |= REGION_IN_ARENA | (first ? REGION_STARTS_ARENA : 0);
        if (arena)
            arena->flags |= REGION_IS_ARENA;
    }
    *MIGRATION_PUSH(migration, &migration->inventory.declared.all) = declared;
}

void collect(struct migration *migration) {
    collect_variables(migration);
    collect_blocks(migration);
    size_t count;
    const struct declaration *declarations = declared_slots(&count);
    for (size_t i = 0; i < count; i++)
        if (declarations[i].address)
            collect_declaration(migration, &declarations[i]);
    remove_overlaps(migration, &migration->inventory.declared);

    for (uint32_t i = 0; i < plan_count(&migration->plan, WIRE_TYPES); i++)
        if (migration->plan.types[i].flags & WIRE_CANDIDATE)
            *MIGRATION_PUSH(migration, &migration->inventory.candidates) = &migration->plan.types[i];
    for (size_t i = 0; i < plan_count(&migration->plan, WIRE_RANGES); i++) {
        struct mapping *mapping = mappings_find(&migration->inventory.mappings, migration->plan.ranges[i].start);
        if (mapping && migration->plan.ranges[i].kind == WIRE_RANGE_STACK && !mapping->heap)
            mapping->stack = true;
    }
}
