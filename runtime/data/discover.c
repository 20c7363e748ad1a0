/* Learns what each block from malloc() holds, by following typed pointers from the variables and declared blocks.
 *
 * A pointer to a block's start claims the block for its type, if the size fits. A claim for exactly one object is taken
 * at once. Others wait until nothing else is left, and then go largest type first: a pointer to a first member would
 * otherwise pass the block off as an array of that member. An object that no claim covers, such as one in an arena, is
 * walked alone, as a view, for the sake of what it points at. */
#include "data/mappings.h"
#include "data/pile.h"
#include "data/regions.h"
#include "data/run.h"
#include "wire/migration.h"

static inline void enqueue(struct run *run, struct region *region) {
    if (region->type != WIRE_NO_TYPE && type_of(run, region)->flags & (WIRE_HAS_POINTERS | WIRE_FLEXIBLE))
        *(struct region **)run_add(run, &run->queue, sizeof(struct region *)) = region;
}

static void assign(struct run *run, struct region *block, const struct wire_type *type) {
    block->type = (uint32_t)(type - run->types);
    enqueue(run, block);
}

static uint64_t *probe_seen(struct run *run, uint64_t address, uint64_t type) {
    const struct sighting *views = run->views.items;
    uint64_t *slots = run->seen.items;
    for (size_t i = (address + type) * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
        uint64_t *slot = &slots[i & (run->seen.count - 1)];
        if (!*slot || (views[*slot - 1].address == address && views[*slot - 1].type == type))
            return slot;
    }
}

static void grow_seen(struct run *run) {
    size_t count = run->seen.count ? 4 * run->seen.count : 1024;
    pile_deinit(&run->seen);
    if (!pile_add(&run->seen, count, sizeof(uint64_t)))
        refuse(run, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
    const struct sighting *views = run->views.items;
    for (size_t i = 0; i < run->views.count; i++)
        *probe_seen(run, views[i].address, views[i].type) = i + 1;
}

static void add_view(struct run *run, uint64_t address, const struct wire_type *type) {
    if (!(type->flags & WIRE_HAS_POINTERS) || type->flags & (WIRE_CHANGED | WIRE_MAY_HIDE_POINTERS))
        return;
    if (2 * run->views.count >= run->seen.count)
        grow_seen(run);
    struct sighting view = {.address = address, .type = (uint64_t)(type - run->types)};
    uint64_t *slot = probe_seen(run, address, view.type);
    if (!*slot) {
        *(struct sighting *)run_add(run, &run->views, sizeof view) = view;
        *slot = run->views.count;
    }
}

/* Neither type is part of the other, so one of the pointers is stale, or a cast. The call site may tell which. */
static void dispute(struct run *run, struct region *block, const struct wire_type *rival) {
    const struct wire_type *held = type_of(run, block);
    bool for_held = site_mentions(run, block, held), for_rival = site_mentions(run, block, rival);
    if (for_rival && !for_held) {
        assign(run, block, rival);
    } else if (for_held == for_rival && (held->flags | rival->flags) & WIRE_CHANGED) {
        block->flags |= REGION_DISPUTED;
        block->fresh = (uint64_t)(rival - run->types);
    } else if (for_held == for_rival) {
        block->flags |= REGION_BY_PART;
        add_view(run, block->start, rival);
    }
}

static bool says_more(const struct run *run, const struct wire_type *type, const struct wire_type *held) {
    if (held->old.id == type->old.id)
        return held->kind == WIRE_TYPE_POINTER && held->target == WIRE_NO_TYPE && type->target != WIRE_NO_TYPE;
    return begins_with(run, type, held) && (type->old.size > held->old.size || !begins_with(run, held, type));
}

static void claim(struct run *run, struct region *block, const struct wire_type *type) {
    const struct wire_type *held = type_of(run, block);
    if ((type->flags & WIRE_CHANGED && !site_allows(run, block, type)) || vptr_rules_out(run, block, type))
        return;
    if (block->type == WIRE_NO_TYPE || says_more(run, type, held))
        assign(run, block, type);
    else if (held->old.id != type->old.id && !begins_with(run, held, type))
        dispute(run, block, type);
}

static bool is_accounted_for(const struct run *run, const struct region *region, uint64_t address,
                             const struct wire_type *type) {
    const struct wire_type *held = type_of(run, region);
    uint64_t ignored;
    return region->type != WIRE_NO_TYPE && held->kind != WIRE_TYPE_UNION &&
           locate_live(run, region, address, type, &ignored) < FOUND_RAW;
}

static void see_outside(struct run *run, uint64_t address, const struct wire_type *type) {
    struct mapping *mapping = mappings_find(&run->mappings, address);
    if (!mapping || mapping->heap || host_at(run, address - 1) ||
        (!is_untyped(run, type) && is_stack_litter(run, address)))
        return;
    mapping->reached = true;
    if (!is_untyped(run, type) && !mapping->stack && mappings_cover(&run->mappings, address, type->old.size, false))
        add_view(run, address, type);
}

static void see_pointer(struct run *run, uint64_t slot, const struct wire_type *type, unsigned hints) {
    uint64_t address = load_word(slot);
    if (!address)
        return;
    if (hints & WIRE_HINT_VECTOR_END)
        *(struct patch *)run_add(run, &run->vectors, sizeof(struct patch)) =
            (struct patch){load_word(slot - 8), address};
    struct region *region = target_region(run, address);
    if (!region) {
        see_outside(run, address, type);
        return;
    }
    if (is_untyped(run, type)) {
        if (region->flags & REGION_GUEST && type == run->types)
            return;
        region->flags |= type == run->types || hints & WIRE_HINT_STORAGE ? REGION_BY_VOID : REGION_BY_BYTES;
        if (region->type == WIRE_NO_TYPE && (type == run->types || hints & WIRE_HINT_STORAGE) &&
            (address != region->start || is_beside_a_stride(run, slot)))
            region->flags |= REGION_BY_CONTAINER;
        return;
    }
    bool at_start = address == region->start;
    /* Nearly all lead to a block like the one that holds them, or to an element of it. */
    const struct region *holder = run->current;
    if (holder && type == type_of(run, holder)) {
        if (at_start && region->type == WIRE_NO_TYPE && !(region->flags | holder->flags) &&
            region->size == type->old.size && region->origin == holder->origin) {
            assign(run, region, type);
            return;
        }
        if (region->type == holder->type && (address - region->start) % type->old.size == 0)
            return;
    }
    if ((at_start && type == type_of(run, region)) || type->old.size > region->start + region->size - address)
        return;
    if (at_start && region->size == type_of(run, region)->old.size && type->old.size < region->size &&
        is_accounted_for(run, region, address, type))
        return;
    bool claimable = at_start && !(region->flags & (REGION_VARIABLE | REGION_DECLARED | REGION_HOST));
    if (claimable && region->size == type->old.size)
        claim(run, region, type);
    else if (claimable || !is_accounted_for(run, region, address, type))
        *(struct sighting *)run_add(run, claimable ? &run->claims : &run->strays, sizeof(struct sighting)) =
            (struct sighting){claimable ? type->old.size : 0, address, (uint64_t)(type - run->types)};
}

static void settle(struct run *run, struct sighting sighting) {
    const struct wire_type *type = &run->types[sighting.type];
    struct region *region = region_at(run, sighting.address);
    if (!region) /* it has been cut down since */
        return;
    bool inferred = !(region->flags & (REGION_VARIABLE | REGION_DECLARED | REGION_HOST));
    if (inferred && region->type == WIRE_NO_TYPE) {
        const struct wire_type *evident = evident_type(run, region, type, sighting.address - region->start);
        if (evident)
            assign(run, region, evident);
    }
    if ((sighting.order && type != type_of(run, region) && type_fits(run, type, region->size)) ||
        cut_off_length(region, type, sighting.address))
        claim(run, region, type);
    if (is_accounted_for(run, region, sighting.address, type))
        return;
    region->flags |= REGION_BY_PART;
    if (has_room_for(run, region, sighting.address, type) ||
        (is_inferred_array(run, region) && !(type_of(run, region)->flags & WIRE_CHANGED)))
        add_view(run, sighting.address, type);
}

static void see_container(struct run *run, const struct wire_type *type, uint64_t start) {
    for_each_node(run, type, start, claim);
}

static void drain(struct run *run, size_t *views_done) {
    static const struct visitor visitor = {.pointer = see_pointer, .container = see_container};
    while (run->queue.count || *views_done < run->views.count) {
        if (run->queue.count) {
            const struct region *region = run->current = ((struct region **)run->queue.items)[--run->queue.count];
            walk(run, &visitor, type_of(run, region), region->start, region->size, 0);
        } else {
            struct sighting view = ((struct sighting *)run->views.items)[(*views_done)++];
            walk(run, &visitor, &run->types[view.type], view.address, run->types[view.type].old.size, 0);
        }
    }
}

/* What each claim leads to is walked before the next is settled, and may add more for another round. */
static void settle_claims(struct run *run, size_t *views_done) {
    struct pile spare = run->settling;
    run->settling = run->claims;
    run->claims = spare;
    run->claims.count = 0;
    pile_sort(&run->settling, sizeof(struct sighting));
    for (size_t i = run->settling.count; i-- > 0;) {
        settle(run, ((struct sighting *)run->settling.items)[i]);
        drain(run, views_done);
    }
}

static void exhaust(struct run *run, size_t *views_done) {
    drain(run, views_done);
    while (run->claims.count || run->strays.count) {
        if (run->claims.count)
            settle_claims(run, views_done);
        else
            settle(run, ((struct sighting *)run->strays.items)[--run->strays.count]);
        drain(run, views_done);
    }
}

static void start_from(struct run *run, struct region *region) {
    const struct wire_vptr *vptr = region->type == WIRE_NO_TYPE && !region->flags ? vptr_of_block(run, region) : NULL;
    if (vptr && run->types[vptr->type].old.size == region->size)
        region->type = (uint32_t)vptr->type;
    if (!is_removed(run, region))
        enqueue(run, region);
}

/* The variable may come back, so a block that nothing else has is kept up to date for it. */
static void see_removed_pointer(struct run *run, uint64_t slot, const struct wire_type *type, unsigned hints) {
    const struct region *block = regions_find(&run->blocks, load_word(slot));
    if (block && block->start == load_word(slot) && block->type == WIRE_NO_TYPE && !block->flags &&
        !is_untyped(run, type) && site_allows(run, block, type) &&
        run->sites[block->origin].kind != WIRE_SITE_FOREIGN && type_fits(run, type, block->size))
        see_pointer(run, slot, type, hints);
}

static void start_from_removed(struct run *run, struct region *region) {
    static const struct visitor visitor = {.pointer = see_removed_pointer};
    if (is_removed(run, region))
        walk(run, &visitor, type_of(run, region), region->start, region->size, 0);
}

/* A coroutine may keep its stack or its registers in a variable, so that its locals have no regions of their own. */
static void start_from_enclosed_locals(struct run *run) {
    for (uint32_t i = 0; i < run->plan->tables[WIRE_ROOTS].count; i++) {
        const struct wire_root *root = &run->roots[i];
        const struct region *host = root->kind == WIRE_ROOT_LOCAL ? regions_find(&run->variables, root->address) : NULL;
        if (host && run->roots[host->origin].kind < WIRE_ROOT_LOCAL)
            add_view(run, root->address, &run->types[root->type]);
    }
}

void discover(struct run *run) {
    size_t views_done = 0;
    for_each_region(run, start_from);
    start_from_enclosed_locals(run);
    exhaust(run, &views_done);
    struct region *variables = run->variables.all.items;
    for (size_t i = 0; i < run->variables.all.count; i++)
        start_from_removed(run, &variables[i]);
    exhaust(run, &views_done);
    pile_sort(&run->vectors, sizeof(struct patch));
}
