/* Learns what each block from malloc() holds, by following typed pointers from the variables and declared blocks.
 *
 * A pointer to a block's start claims the block for its type, if the size fits. A claim for exactly one object is
 * granted at once. Other claims wait until nothing else is left to walk, and then go largest type first. Otherwise a
 * pointer to a struct's first member would pass the block off as an array of that member.
 *
 * An object that no claim covers, such as one in an arena, is walked alone as a view, for the sake of what it points
 * at. */
#include "data/discover.h"

#include "data/ambiguous_blocks.h"
#include "data/container_nodes.h"
#include "data/cpp_arrays.h"
#include "data/locate.h"
#include "data/sites.h"
#include "data/uninitialized_locals.h"
#include "data/vptrs.h"
#include "data/walk.h"

struct discovery {
    struct migration *migration;
    region_pointer_array queue;      /* regions that have a type, and are yet to be walked */
    typed_address_array claims;      /* pointers to the start of a block that is larger than their type */
    typed_address_array settling;    /* the claims of the current round */
    typed_address_array unexplained; /* pointers into a region whose type doesn't explain them yet */
    ARRAY_OF(uint64_t) view_table;   /* a hash set of the inventory's views: an index plus one, or 0 */
    size_t views_done;               /* how many of the views have been walked */
};

static inline void enqueue(struct discovery *discovery, struct region *region) {
    struct migration *migration = discovery->migration;
    if (region->type != WIRE_NO_TYPE && type_of(migration, region)->flags & (WIRE_HAS_POINTERS | WIRE_FLEXIBLE))
        *MIGRATION_PUSH(migration, &discovery->queue) = region;
}

static void assign(struct discovery *discovery, struct region *block, const struct wire_type *type) {
    struct migration *migration = discovery->migration;
    block->type = (uint32_t)(type - migration->plan.types);
    enqueue(discovery, block);
}

static uint64_t *probe_views(struct discovery *discovery, uint64_t address, uint64_t type) {
    struct migration *migration = discovery->migration;
    const struct typed_address *views = migration->inventory.views.items;
    uint64_t *slots = discovery->view_table.items;
    for (size_t i = (address + type) * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
        uint64_t *slot = &slots[i & (discovery->view_table.count - 1)];
        if (!*slot || (views[*slot - 1].address == address && views[*slot - 1].type == type))
            return slot;
    }
}

static void grow_view_table(struct discovery *discovery) {
    struct migration *migration = discovery->migration;
    size_t count = discovery->view_table.count ? 4 * discovery->view_table.count : 1024;
    array_deinit(&migration->scratch, &discovery->view_table.raw);
    if (!ARRAY_ADD(&migration->scratch, &discovery->view_table, count))
        refuse(migration, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
    const struct typed_address *views = migration->inventory.views.items;
    for (size_t i = 0; i < migration->inventory.views.count; i++)
        *probe_views(discovery, views[i].address, views[i].type) = i + 1;
}

static void add_view(struct discovery *discovery, uint64_t address, const struct wire_type *type) {
    struct migration *migration = discovery->migration;
    if (!(type->flags & WIRE_HAS_POINTERS) || type->flags & (WIRE_CHANGED | WIRE_MAY_HIDE_POINTERS))
        return;
    if (2 * migration->inventory.views.count >= discovery->view_table.count)
        grow_view_table(discovery);
    struct typed_address view = {.address = address, .type = (uint64_t)(type - migration->plan.types)};
    uint64_t *slot = probe_views(discovery, address, view.type);
    if (!*slot) {
        *MIGRATION_PUSH(migration, &migration->inventory.views) = view;
        *slot = migration->inventory.views.count;
    }
}

/* Two pointers claim the block, and neither type is part of the other. So one pointer is stale, or a cast. The
 * allocation site may tell which. */
static void resolve_conflict(struct discovery *discovery, struct region *block, const struct wire_type *other) {
    struct migration *migration = discovery->migration;
    const struct wire_type *current = type_of(migration, block);
    bool for_current = site_mentions(&migration->plan, block, current),
         for_other = site_mentions(&migration->plan, block, other);
    if (for_other && !for_current) {
        assign(discovery, block, other);
    } else if (for_current == for_other && (current->flags | other->flags) & WIRE_CHANGED) {
        block->flags |= REGION_CONFLICT;
        block->other_type = (uint64_t)(other - migration->plan.types);
    } else if (for_current == for_other) {
        block->flags |= REGION_BY_PART;
        add_view(discovery, block->start, other);
    }
}

static bool is_more_specific(const struct migration *migration, const struct wire_type *type,
                             const struct wire_type *current) {
    if (current->old.id == type->old.id)
        return current->kind == WIRE_TYPE_POINTER && current->target == WIRE_NO_TYPE && type->target != WIRE_NO_TYPE;
    return begins_with(&migration->plan, type, current) &&
           (type->old.size > current->old.size || !begins_with(&migration->plan, current, type));
}

static void claim(void *user, struct region *block, const struct wire_type *type) {
    struct discovery *discovery = user;
    struct migration *migration = discovery->migration;
    const struct wire_type *current = type_of(migration, block);
    if ((type->flags & WIRE_CHANGED && !site_allows(&migration->plan, block, type)) ||
        vptr_rules_out(&migration->plan, block, type))
        return;
    if (block->type == WIRE_NO_TYPE || is_more_specific(migration, type, current))
        assign(discovery, block, type);
    else if (current->old.id != type->old.id && !begins_with(&migration->plan, current, type))
        resolve_conflict(discovery, block, type);
}

/* Whether the region's type has an object of this type at the address. */
static bool is_accounted_for(const struct migration *migration, const struct region *region, uint64_t address,
                             const struct wire_type *type) {
    const struct wire_type *current = type_of(migration, region);
    uint64_t ignored;
    return region->type != WIRE_NO_TYPE && current->kind != WIRE_TYPE_UNION &&
           locate_live(&migration->plan, region, address, type, &ignored) < FOUND_RAW;
}

/* For a pointer to memory that is in no region, such as memory that the game has mapped for itself. */
static void see_outside(struct discovery *discovery, uint64_t address, const struct wire_type *type) {
    struct migration *migration = discovery->migration;
    struct mapping *mapping = mappings_find(&migration->inventory.mappings, address);
    if (!mapping || mapping->heap || variable_or_block_at(&migration->inventory, address - 1) ||
        (!is_untyped(&migration->plan, type) && is_uninitialized_local(migration, address)))
        return;
    mapping->reached = true;
    if (!is_untyped(&migration->plan, type) && !mapping->stack &&
        mappings_cover(&migration->inventory.mappings, address, type->old.size, false))
        add_view(discovery, address, type);
}

static void see_pointer(void *user, uint64_t slot, const struct wire_type *type, unsigned hints) {
    struct discovery *discovery = user;
    struct migration *migration = discovery->migration;
    uint64_t address = load_word(slot);
    if (!address)
        return;
    if (hints & WIRE_HINT_VECTOR_END)
        *MIGRATION_PUSH(migration, &migration->inventory.vectors) =
            (struct vector_bounds){load_word(slot - 8), address};
    struct region *region = region_near(&migration->inventory, migration->current, address);
    if (!region) {
        see_outside(discovery, address, type);
        return;
    }
    if (is_untyped(&migration->plan, type)) {
        if (region->flags & REGION_IN_ARENA && type == migration->plan.types)
            return;
        region->flags |= type == migration->plan.types || hints & WIRE_HINT_STORAGE ? REGION_BY_VOID : REGION_BY_BYTES;
        if (region->type == WIRE_NO_TYPE && (type == migration->plan.types || hints & WIRE_HINT_STORAGE) &&
            (address != region->start || is_beside_a_stride(migration, slot)))
            region->flags |= REGION_BY_CONTAINER;
        return;
    }
    bool at_start = address == region->start;
    /* A fast path: nearly all pointers lead to a block like the one that holds them, or to an element of such a
     * block. */
    const struct region *holder = migration->current;
    if (holder && type == type_of(migration, holder)) {
        if (at_start && region->type == WIRE_NO_TYPE && !(region->flags | holder->flags) &&
            region->size == type->old.size && region->origin == holder->origin) {
            assign(discovery, region, type);
            return;
        }
        if (region->type == holder->type && (address - region->start) % type->old.size == 0)
            return;
    }
    if ((at_start && type == type_of(migration, region)) || type->old.size > region->start + region->size - address)
        return;
    if (at_start && region->size == type_of(migration, region)->old.size && type->old.size < region->size &&
        is_accounted_for(migration, region, address, type))
        return;
    bool claimable = at_start && !(region->flags & (REGION_VARIABLE | REGION_DECLARED | REGION_IS_ARENA));
    if (claimable && region->size == type->old.size)
        claim(discovery, region, type);
    else if (claimable)
        *MIGRATION_PUSH(migration, &discovery->claims) =
            (struct typed_address){type->old.size, address, (uint64_t)(type - migration->plan.types)};
    else if (!is_accounted_for(migration, region, address, type))
        *MIGRATION_PUSH(migration, &discovery->unexplained) =
            (struct typed_address){0, address, (uint64_t)(type - migration->plan.types)};
}

/* Decides on a pointer that had to wait: it types its block, is explained by the block's type, or becomes a view. */
static void settle(struct discovery *discovery, struct typed_address pointer) {
    struct migration *migration = discovery->migration;
    const struct wire_type *type = &migration->plan.types[pointer.type];
    struct region *region = region_at(&migration->inventory, pointer.address);
    if (!region) /* a cookie has been cut off its block since */
        return;
    bool inferred = !(region->flags & (REGION_VARIABLE | REGION_DECLARED | REGION_IS_ARENA));
    if (inferred && region->type == WIRE_NO_TYPE) {
        const struct wire_type *evident = evident_type(migration, region, type, pointer.address - region->start);
        if (evident)
            assign(discovery, region, evident);
    }
    if ((pointer.priority && type != type_of(migration, region) && type_fits(&migration->plan, type, region->size)) ||
        cookie_cut_off(region, type, pointer.address))
        claim(discovery, region, type);
    if (is_accounted_for(migration, region, pointer.address, type))
        return;
    region->flags |= REGION_BY_PART;
    if (has_room_for(&migration->plan, region, pointer.address, type) ||
        (is_inferred_array(migration, region) && !(type_of(migration, region)->flags & WIRE_CHANGED)))
        add_view(discovery, pointer.address, type);
}

static void see_container(void *user, const struct wire_type *type, uint64_t start) {
    struct discovery *discovery = user;
    container_each_node(discovery->migration, type, start, claim, discovery);
}

static void drain(struct discovery *discovery) {
    struct migration *migration = discovery->migration;
    const struct walker walker = {migration, discovery, .pointer = see_pointer, .container = see_container};
    while (discovery->queue.count || discovery->views_done < migration->inventory.views.count) {
        if (discovery->queue.count) {
            const struct region *region = migration->current = discovery->queue.items[--discovery->queue.count];
            walk(&walker, type_of(migration, region), region->start, region->size, 0);
        } else {
            struct typed_address view = migration->inventory.views.items[discovery->views_done++];
            walk(&walker, &migration->plan.types[view.type], view.address, migration->plan.types[view.type].old.size,
                 0);
        }
    }
}

/* Whatever a claim leads to is walked before the next claim is settled. New claims wait for the next round. */
static void settle_claims(struct discovery *discovery) {
    typed_address_array spare = discovery->settling;
    discovery->settling = discovery->claims;
    discovery->claims = spare;
    discovery->claims.count = 0;
    ARRAY_SORT(&discovery->settling);
    for (size_t i = discovery->settling.count; i-- > 0;) {
        settle(discovery, discovery->settling.items[i]);
        drain(discovery);
    }
}

static void run_to_end(struct discovery *discovery) {
    drain(discovery);
    while (discovery->claims.count || discovery->unexplained.count) {
        if (discovery->claims.count)
            settle_claims(discovery);
        else
            settle(discovery, discovery->unexplained.items[--discovery->unexplained.count]);
        drain(discovery);
    }
}

static void start_from(void *user, struct region *region) {
    struct discovery *discovery = user;
    struct migration *migration = discovery->migration;
    const struct wire_vptr *vptr =
        region->type == WIRE_NO_TYPE && !region->flags ? vptr_of_block(&migration->plan, region) : NULL;
    if (vptr && migration->plan.types[vptr->type].old.size == region->size)
        region->type = (uint32_t)vptr->type;
    if (!is_removed(migration, region))
        enqueue(discovery, region);
}

/* For a pointer in a removed variable. A later edit may bring the variable back, so a block that nothing else points at
 * is kept up to date for it. */
static void see_removed_pointer(void *user, uint64_t slot, const struct wire_type *type, unsigned hints) {
    struct discovery *discovery = user;
    struct migration *migration = discovery->migration;
    const struct region *block = regions_find(&migration->inventory.blocks, load_word(slot));
    if (block && block->start == load_word(slot) && block->type == WIRE_NO_TYPE && !block->flags &&
        !is_untyped(&migration->plan, type) && site_allows(&migration->plan, block, type) &&
        migration->plan.sites[block->origin].kind != WIRE_SITE_FOREIGN &&
        type_fits(&migration->plan, type, block->size))
        see_pointer(discovery, slot, type, hints);
}

static void start_from_removed(struct discovery *discovery, struct region *region) {
    struct migration *migration = discovery->migration;
    const struct walker walker = {migration, discovery, .pointer = see_removed_pointer};
    if (is_removed(migration, region))
        walk(&walker, type_of(migration, region), region->start, region->size, 0);
}

/* A coroutine may keep its stack or its registers in a variable. Its locals then have no regions of their own, and are
 * walked as views. */
static void start_from_enclosed_locals(struct discovery *discovery) {
    struct migration *migration = discovery->migration;
    for (uint32_t i = 0; i < plan_count(&migration->plan, WIRE_ROOTS); i++) {
        const struct wire_root *root = &migration->plan.roots[i];
        const struct region *variable =
            root->kind == WIRE_ROOT_LOCAL ? regions_find(&migration->inventory.variables, root->address) : NULL;
        if (variable && migration->plan.roots[variable->origin].kind < WIRE_ROOT_LOCAL)
            add_view(discovery, root->address, &migration->plan.types[root->type]);
    }
}

void discover(struct migration *migration) {
    struct discovery discovery = {.migration = migration};
    struct inventory *inventory = &migration->inventory;
    for_each_region(inventory, start_from, &discovery);
    start_from_enclosed_locals(&discovery);
    run_to_end(&discovery);
    for (size_t i = 0; i < inventory->variables.all.count; i++)
        start_from_removed(&discovery, &inventory->variables.all.items[i]);
    run_to_end(&discovery);
    ARRAY_SORT(&inventory->vectors);
}
