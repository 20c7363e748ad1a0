/* Lists the regions: the plan's variables, the blocks in the shadow, and the declared blocks. */
#include "data/mappings.h"
#include "data/pile.h"
#include "data/regions.h"
#include "data/run.h"
#include "heap/declared.h"
#include "heap/shadow.h"
#include "system/library.h"
#include "wire/migration.h"

enum {
    SMALL_BLOCK = 1 << 16 /* malloc() gives no block this small a mapping of its own */
};

static void index_regions(struct run *run, struct regions *regions) {
    if (!regions_index(regions))
        refuse(run, WIRE_REFUSED_NO_MEMORY, NULL, NULL);
}

/* Sorts the regions, and of two that overlap keeps the one with the higher `fresh`, which is then cleared. */
static void separate(struct run *run, struct regions *regions) {
    pile_sort(&regions->all, sizeof(struct region));
    struct region *all = regions->all.items;
    size_t kept = 0;
    for (size_t i = 0; i < regions->all.count; i++) {
        struct region *last = kept ? &all[kept - 1] : NULL;
        if (!last || all[i].start >= last->start + last->size) {
            all[kept++] = all[i];
            continue;
        }
        bool replaces = all[i].fresh > last->fresh;
        if (regions == &run->declared)
            *(uint64_t *)run_add(run, &run->dropped, sizeof(uint64_t)) = replaces ? last->start : all[i].start;
        if (replaces)
            *last = all[i];
    }
    regions->all.count = kept;
    for (size_t i = 0; i < kept; i++)
        all[i].fresh = 0;
    index_regions(run, regions);
}

static void collect_variables(struct run *run) {
    for (uint32_t i = 0; i < run->plan->tables[WIRE_ROOTS].count; i++) {
        const struct wire_root *root = &run->roots[i];
        if (!root->size || !mappings_cover(&run->mappings, root->address, root->size, false))
            continue;
        *(struct region *)run_add(run, &run->variables.all, sizeof(struct region)) = (struct region){
            .start = root->address,
            .size = root->size,
            .flags = REGION_VARIABLE | (root->kind < WIRE_ROOT_LOCAL || root->new_copy ? 0 : REGION_FIXED),
            .fresh = root->new_copy ? UINT64_MAX : root->size,
            .type = root->type,
            .origin = i,
        };
    }
    separate(run, &run->variables);
}

static uint32_t anchor_type(const struct run *run, uint64_t anchor) {
    for (size_t i = 0; i < run->plan->tables[WIRE_TYPE_MARKERS].count; i++)
        if (run->anchors[i].address == anchor)
            return (uint32_t)run->anchors[i].type;
    return WIRE_NO_TYPE;
}

static uint32_t site_at(const struct run *run, uint64_t address) {
    const struct wire_site *site = run->sites;
    for (size_t count = run->plan->tables[WIRE_SITES].count; count > 1; count -= count / 2)
        site += site[count / 2].start < address ? count / 2 : 0;
    return address > site->start && address <= site->end ? (uint32_t)(site - run->sites) : 0;
}

static bool is_own(const struct run *run, const struct block *block) {
    uint64_t site = block->origin & ORIGIN_ADDRESS;
    return library_contains(site) || (uint64_t)run->plan - block->start < block->size;
}

static uint64_t collect_blocks_in(struct run *run, struct mapping *mapping, uint64_t from) {
    uint64_t last_origin = 0;
    struct region like = {0};
    for (struct block block; shadow_next(from, mapping->end, &block);) {
        from = block.start + (block.size < SHADOW_GRANULE ? SHADOW_GRANULE : block.size);
        mapping->heap |= block.size < SMALL_BLOCK;
        if (!block.size)
            continue;
        if (block.start + block.size > mapping->end && !mappings_cover(&run->mappings, block.start, block.size, false))
            continue;
        if (block.origin != last_origin) {
            last_origin = block.origin;
            like.type = block.origin & ORIGIN_DECLARED ? anchor_type(run, block.origin & ORIGIN_ADDRESS) : 0;
            like.origin = site_at(run, block.origin & ORIGIN_ADDRESS);
        }
        struct region *region = run_add(run, &run->blocks.all, sizeof *region);
        *region = (struct region){.start = block.start, .size = block.size, .origin = like.origin};
        if (is_own(run, &block)) {
            region->flags = REGION_OWN | REGION_DECLARED;
        } else if (like.type && type_fits(run, &run->types[like.type], block.size)) {
            region->type = like.type;
            region->flags = REGION_DECLARED;
        }
    }
    return from;
}

static void collect_blocks(struct run *run) {
    struct mapping *mappings = run->mappings.items;
    uint64_t from = 0;
    for (size_t i = 0; i < run->mappings.count; i++) {
        if (!run->tracked)
            mappings[i].heap = false;
        else if (mappings[i].writable)
            from = collect_blocks_in(run, &mappings[i], from > mappings[i].start ? from : mappings[i].start);
    }
    index_regions(run, &run->blocks);
}

static bool has_outlived_its_memory(const struct run *run, const struct region *guest, const struct region *host) {
    if (host)
        return guest->start + guest->size > host->start + host->size;
    return !mappings_cover(&run->mappings, guest->start, guest->size, true) ||
           mappings_find(&run->mappings, guest->start)->heap;
}

/* A variable's own type may say the same already. */
static bool is_redundant(const struct run *run, const struct region *guest, const struct region *host) {
    uint64_t ignored;
    return host && host->flags & REGION_VARIABLE &&
           locate(run, type_of(run, host), host->size, guest->start - host->start, type_of(run, guest), &ignored) <
               FOUND_RAW;
}

static void collect_declaration(struct run *run, const struct declaration *declaration) {
    struct region guest = {.start = declaration->address,
                           .size = declaration->count * declaration->size,
                           .flags = REGION_DECLARED,
                           .fresh = declaration->serial,
                           .type = anchor_type(run, declaration->type_marker)};
    if (!guest.size || type_of(run, &guest)->old.size != declaration->size)
        return;
    if (declaration->address == declaration->original) {
        struct region *host = host_at(run, guest.start);
        if (has_outlived_its_memory(run, &guest, host) || is_redundant(run, &guest, host)) {
            *(uint64_t *)run_add(run, &run->dropped, sizeof(uint64_t)) = guest.start;
            return;
        }
        bool first = host ? host->start == guest.start : guest.start % 4096 == 0;
        guest.flags |= REGION_GUEST | (first ? REGION_FIRST_GUEST : 0);
        if (host)
            host->flags |= REGION_HOST;
    }
    *(struct region *)run_add(run, &run->declared.all, sizeof guest) = guest;
}

void collect(struct run *run) {
    collect_variables(run);
    collect_blocks(run);
    size_t count;
    const struct declaration *declarations = declared_slots(&count);
    for (size_t i = 0; i < count; i++)
        if (declarations[i].address)
            collect_declaration(run, &declarations[i]);
    separate(run, &run->declared);

    for (uint32_t i = 0; i < run->plan->tables[WIRE_TYPES].count; i++)
        if (run->types[i].flags & WIRE_CANDIDATE)
            *(uint32_t *)run_add(run, &run->candidates, sizeof i) = i;
    for (size_t i = 0; i < run->plan->tables[WIRE_RANGES].count; i++) {
        struct mapping *mapping = mappings_find(&run->mappings, run->ranges[i].start);
        if (mapping && run->ranges[i].kind == WIRE_RANGE_STACK && !mapping->heap)
            mapping->stack = true;
    }
}
