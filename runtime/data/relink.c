/* Works out the new value of every pointer that lies outside the rebuilt objects, as a list of patches.
 *
 * Where there are types, they tell the pointers. Elsewhere, as on a stack, in a library's variables or in a block that
 * nothing has claimed, any aligned word that holds the address of something that moves is taken for a pointer. Patches
 * from a slot's type come after those from its value, so that where it has both, the typed one is stored last. */
#include "data/mappings.h"
#include "data/regions.h"
#include "data/run.h"
#include "system/machine.h"
#include "system/memory.h"
#include "wire/migration.h"

static void patch(struct run *run, uint64_t slot, uint64_t value) {
    *(struct patch *)run_add(run, &run->patches, sizeof(struct patch)) = (struct patch){slot, value};
}

static void relink_pointer(struct run *run, uint64_t slot, const struct wire_type *target, unsigned hints) {
    uint64_t value = follow_pointer(run, slot, target, hints);
    if (value != load_word(slot))
        patch(run, slot, value);
}

static bool may_be_address(uint64_t word) {
    return word - LOWEST_ADDRESS < (UINT64_C(1) << 47);
}

static void relink_word(struct run *run, uint64_t slot, enum holding holding) {
    uint64_t value = follow_word(run, slot, holding);
    if (value != load_word(slot))
        patch(run, slot, value);
}

static void relink_words(struct run *run, uint64_t start, uint64_t size) {
    for (uint64_t slot = (start + 7) & ~UINT64_C(7); slot + 8 <= start + size; slot += 8)
        if (may_be_address(load_word(slot)) && !regions_find(&run->declared, slot))
            relink_word(run, slot, HELD_BY_WORD);
}

/* What lies between the regions, which are dealt with by themselves. */
static void relink_between(struct run *run, uint64_t start, uint64_t end, enum holding holding) {
    for (uint64_t slot = (start + 7) & ~UINT64_C(7); slot + 8 <= end; slot += 8) {
        if (!may_be_address(load_word(slot)) || regions_find(&run->declared, slot) ||
            regions_find(&run->variables, slot))
            continue;
        if (holding == HELD_BY_MACHINE || !regions_find(&run->blocks, slot))
            relink_word(run, slot, holding);
    }
}

/* A coroutine's stack may be a block or a variable, which is searched as such. */
static void relink_stack(struct run *run, const struct wire_range *range) {
    struct mapping *mapping = mappings_find(&run->mappings, range->start);
    if (!mapping || !mapping->stack || regions_find(&run->blocks, range->start))
        return;
    relink_between(run, range->start, mapping->end < range->end ? mapping->end : range->end, HELD_BY_MACHINE);
    mapping->searched = true;
}

static void relink_exit_handlers(struct run *run, uint64_t start, uint64_t end) {
    for (uint64_t slot = (start + 7) & ~UINT64_C(7); slot + 8 <= end; slot += 8) {
        const struct region *variable = regions_find(&run->variables, load_word(slot));
        if (variable && variable->start == load_word(slot) && variable->flags & REGION_REBUILT)
            relink_word(run, slot, HELD_BY_MACHINE);
    }
}

static void relink_range(struct run *run, const struct wire_range *range) {
    for (uint64_t at = range->start; at < range->end;) {
        const struct mapping *mapping = mappings_find(&run->mappings, at);
        if (!mapping)
            return;
        uint64_t end = mapping->end < range->end ? mapping->end : range->end;
        if (mapping->writable && range->kind == WIRE_RANGE_LIBC)
            relink_exit_handlers(run, at, end);
        else if (mapping->writable)
            relink_between(run, at, end, HELD_BY_MACHINE);
        at = mapping->end;
    }
}

static void relink_page(void *user, uint64_t start) {
    struct run *run = user;
    relink_between(run, start, start + MACHINE_PAGE_SIZE, HELD_BY_WORD);
}

static void relink_vptrs_in(struct run *run, struct region *region) {
    run->current = region;
    for (uint64_t slot = (region->start + 7) & ~UINT64_C(7);
         !(region->flags & REGION_OWN) && slot + 8 <= region->start + region->size; slot += 8) {
        if (!vptr_find(run, load_word(slot)))
            continue;
        run->lenient = is_removed(run, region) || slot >= region->start + size_in_use(run, region);
        relink_word(run, slot, HELD_BY_WORD);
    }
    run->lenient = false;
}

/* A vtable that is rewritten in place gives new vptrs the values of old ones. The plan and the variables' new copies
 * hold those too, so one that is dropped counts only in memory that the game points into. */
static void relink_vptrs_on_page(void *user, uint64_t start) {
    struct run *run = user;
    for (uint64_t slot = start; slot < start + MACHINE_PAGE_SIZE; slot += 8) {
        const struct wire_vptr *vptr = vptr_find(run, load_word(slot));
        if (vptr && !region_at(run, slot) &&
            slot - (uint64_t)run->vptrs >= run->plan->tables[WIRE_VPTRS].count * sizeof *run->vptrs &&
            (!(run->types[vptr->type].flags & WIRE_DROPS_VPTRS) || mappings_find(&run->mappings, slot)->reached))
            relink_word(run, slot, HELD_BY_WORD);
    }
}

/* An object with a vptr may be anywhere, whatever the types say, and whether or not a pointer leads there. */
static void relink_vptrs(struct run *run) {
    bool any_differs = false;
    for (size_t i = 0; i < run->plan->tables[WIRE_VPTRS].count; i++)
        any_differs |= run->vptrs[i].old_value != run->vptrs[i].new_value;
    if (!any_differs)
        return;
    const struct mapping *mappings = run->mappings.items;
    for (const struct mapping *mapping = mappings; mapping < mappings + run->mappings.count; mapping++)
        if (mapping->anonymous && mapping->writable && !mapping->heap && !mapping->stack)
            memory_each_used_page(mapping->start, mapping->end, relink_vptrs_on_page, run);
    for_each_staying(run, relink_vptrs_in);
}

/* What passes for an array of structs may be a larger struct that begins with one, and a pointer that disagrees with a
 * block's type may be the one that is right. */
static void relink_doubtful(struct run *run, struct region *region) {
    if (region->type == WIRE_NO_TYPE || region->flags & REGION_VARIABLE)
        return;
    run->current = region;
    if (region->flags & REGION_BY_PART ||
        (type_of(run, region)->kind == WIRE_TYPE_STRUCT && is_inferred_array(run, region)))
        relink_words(run, region->start, region->size);
}

static const struct visitor by_type = {.pointer = relink_pointer, .words = relink_words};

static void relink_region(struct run *run, struct region *region) {
    if (region->type == WIRE_NO_TYPE)
        return;
    run->current = region;
    unsigned hints = region->flags & REGION_VARIABLE ? run->roots[region->origin].hints : 0;
    run->lenient = is_removed(run, region);
    uint64_t used = size_in_use(run, region);
    walk(run, &by_type, type_of(run, region), region->start, used, hints);
    /* A std::vector's spare room holds what is left of past elements, or one that a thread is about to add. */
    run->lenient = true;
    if (used < region->size)
        walk(run, &by_type, type_of(run, region), region->start + used, region->size - used, hints);
    run->lenient = false;
}

void relink_removed(struct run *run, const struct wire_type *type, uint64_t start) {
    run->lenient = true;
    walk(run, &by_type, type, start, type->old.size, 0);
    run->lenient = false;
}

/* An untyped block has no use for `fresh`, which marks it as searched. */
static void relink_untyped(struct run *run, struct region *block) {
    if (block->type != WIRE_NO_TYPE || block->fresh || block->flags & (REGION_VARIABLE | REGION_OWN))
        return;
    block->fresh = 1;
    run->current = block;
    relink_words(run, block->start, block->size);
}

static void relink_if_reached(struct run *run, struct region *block) {
    if (block->flags & (REGION_BY_VOID | REGION_BY_BYTES | REGION_BY_WORD | REGION_BY_PART | REGION_HOST))
        relink_untyped(run, block);
    while (run->queue.count)
        relink_untyped(run, ((struct region **)run->queue.items)[--run->queue.count]);
}

static void relink_views(struct run *run) {
    const struct sighting *views = run->views.items;
    for (size_t i = 0; i < run->views.count; i++) {
        const struct wire_type *type = &run->types[views[i].type];
        run->current = region_at(run, views[i].address);
        if (!run->current ||
            (!(run->current->flags & REGION_REBUILT) && has_room_for(run, run->current, views[i].address, type)))
            walk(run, &by_type, type, views[i].address, type->old.size, 0);
    }
}

void relink(struct run *run) {
    run->current = NULL;
    for (size_t i = 0; i < run->plan->tables[WIRE_RANGES].count; i++)
        if (run->ranges[i].kind != WIRE_RANGE_NO_OBJECTS && run->ranges[i].kind != WIRE_RANGE_REPLACED)
            (run->ranges[i].kind == WIRE_RANGE_STACK ? relink_stack : relink_range)(run, &run->ranges[i]);
    const struct mapping *mappings = run->mappings.items;
    for (const struct mapping *mapping = mappings; mapping < mappings + run->mappings.count; mapping++)
        if (mapping->stack ? !mapping->searched : mapping->reached && mapping->anonymous && mapping->writable)
            memory_each_used_page(mapping->start, mapping->end, relink_page, run);
    relink_vptrs(run);
    for_each_staying(run, relink_doubtful);
    for_each_staying(run, relink_region);
    for_each_staying(run, relink_if_reached);
    relink_views(run);
}

void relink_unreached(struct run *run) {
    run->lenient = true;
    for_each_staying(run, relink_untyped);
    run->lenient = false;
}
