/* Works out the new value of every pointer that lies outside the rebuilt regions.
 *
 * Where memory has a type, the type tells where the pointers are. Elsewhere the search is conservative, as in a garbage
 * collector for C: on a stack, in a library's variables or in a block without a type, any aligned word that holds the
 * address of something that moves is taken for a pointer. The conservative search of a region comes first, so that
 * where both apply to a slot, the value from its type is stored last. */
#include "data/relink.h"

#include "data/cpp_arrays.h"
#include "data/follow.h"
#include "data/locate.h"
#include "data/vptrs.h"
#include "data/walk.h"
#include "system/machine.h"
#include "system/memory.h"

static inline void for_each_kept(struct migration *migration, void (*visit)(struct migration *, struct region *)) {
    for (size_t i = 0; i < migration->inventory.kept.count; i++)
        visit(migration, migration->inventory.kept.items[i]);
}

static void relink_pointer(void *user, uint64_t slot, const struct wire_type *target, unsigned hints) {
    struct migration *migration = user;
    uint64_t value = follow_pointer(migration, slot, target, hints);
    if (value != load_word(slot))
        *MIGRATION_PUSH(migration, &migration->updates) = (struct pointer_update){slot, value};
}

static bool may_be_address(uint64_t word) {
    return word - LOWEST_ADDRESS < (UINT64_C(1) << MACHINE_ADDRESS_BITS);
}

static void relink_word(struct migration *migration, uint64_t slot, enum holding holding) {
    uint64_t value = follow_word(migration, slot, holding);
    if (value != load_word(slot))
        *MIGRATION_PUSH(migration, &migration->updates) = (struct pointer_update){slot, value};
}

static void relink_words(void *user, uint64_t start, uint64_t size) {
    struct migration *migration = user;
    for (uint64_t slot = (start + 7) & ~UINT64_C(7); slot + 8 <= start + size; slot += 8)
        if (may_be_address(load_word(slot)) && !regions_find(&migration->inventory.declared, slot))
            relink_word(migration, slot, HELD_BY_WORD);
}

/* Searches the words between `start` and `end` that are in no region. The regions have passes of their own. */
static void relink_between(struct migration *migration, uint64_t start, uint64_t end, enum holding holding) {
    for (uint64_t slot = (start + 7) & ~UINT64_C(7); slot + 8 <= end; slot += 8) {
        if (!may_be_address(load_word(slot)) || regions_find(&migration->inventory.declared, slot) ||
            regions_find(&migration->inventory.variables, slot))
            continue;
        if (holding == HELD_BY_MACHINE || !regions_find(&migration->inventory.blocks, slot))
            relink_word(migration, slot, holding);
    }
}

/* A coroutine's stack may be a block or a variable, and is then searched as one. */
static void relink_stack(struct migration *migration, const struct wire_range *range) {
    struct mapping *mapping = mappings_find(&migration->inventory.mappings, range->start);
    if (!mapping || !mapping->stack || regions_find(&migration->inventory.blocks, range->start))
        return;
    relink_between(migration, range->start, mapping->end < range->end ? mapping->end : range->end, HELD_BY_MACHINE);
    mapping->searched = true;
}

/* libc remembers the variables to destroy at exit. Only those pointers are updated: its others are the allocator's
 * own. */
static void relink_exit_handlers(struct migration *migration, uint64_t start, uint64_t end) {
    for (uint64_t slot = (start + 7) & ~UINT64_C(7); slot + 8 <= end; slot += 8) {
        const struct region *variable = regions_find(&migration->inventory.variables, load_word(slot));
        if (variable && variable->start == load_word(slot) && variable->flags & REGION_REBUILT)
            relink_word(migration, slot, HELD_BY_MACHINE);
    }
}

static void relink_range(struct migration *migration, const struct wire_range *range) {
    for (uint64_t at = range->start; at < range->end;) {
        const struct mapping *mapping = mappings_find(&migration->inventory.mappings, at);
        if (!mapping)
            return;
        uint64_t end = mapping->end < range->end ? mapping->end : range->end;
        if (mapping->writable && range->kind == WIRE_RANGE_LIBC)
            relink_exit_handlers(migration, at, end);
        else if (mapping->writable)
            relink_between(migration, at, end, HELD_BY_MACHINE);
        at = mapping->end;
    }
}

static void relink_page(void *user, uint64_t start) {
    struct migration *migration = user;
    relink_between(migration, start, start + MACHINE_PAGE_SIZE, HELD_BY_WORD);
}

static void relink_vptrs_in(struct migration *migration, struct region *region) {
    migration->current = region;
    for (uint64_t slot = (region->start + 7) & ~UINT64_C(7);
         !(region->flags & REGION_OWN) && slot + 8 <= region->start + region->size; slot += 8) {
        if (!vptr_find(&migration->plan, load_word(slot)))
            continue;
        migration->lenient =
            is_removed(migration, region) || slot >= region->start + size_in_use(&migration->inventory, region);
        relink_word(migration, slot, HELD_BY_WORD);
    }
    migration->lenient = false;
}

/* When a vtable is rewritten in place, new vptrs have the same values as old ones. The plan and the variables' new
 * copies hold those values too. So a vptr of a class with WIRE_DROPS_VPTRS counts only in memory that the game points
 * into. */
static void relink_vptrs_on_page(void *user, uint64_t start) {
    struct migration *migration = user;
    for (uint64_t slot = start; slot < start + MACHINE_PAGE_SIZE; slot += 8) {
        const struct wire_vptr *vptr = vptr_find(&migration->plan, load_word(slot));
        if (vptr && !region_at(&migration->inventory, slot) &&
            slot - (uint64_t)migration->plan.vptrs >=
                plan_count(&migration->plan, WIRE_VPTRS) * sizeof *migration->plan.vptrs &&
            (!(migration->plan.types[vptr->type].flags & WIRE_DROPS_VPTRS) ||
             mappings_find(&migration->inventory.mappings, slot)->reached))
            relink_word(migration, slot, HELD_BY_WORD);
    }
}

/* An object with a vptr may be anywhere, whatever the types say, and whether or not a pointer leads there. */
static void relink_vptrs(struct migration *migration) {
    bool any_differs = false;
    for (size_t i = 0; i < plan_count(&migration->plan, WIRE_VPTRS); i++)
        any_differs |= migration->plan.vptrs[i].old_value != migration->plan.vptrs[i].new_value;
    if (!any_differs)
        return;
    const struct mapping *mappings = migration->inventory.mappings.items;
    for (const struct mapping *mapping = mappings; mapping < mappings + migration->inventory.mappings.count; mapping++)
        if (mapping->anonymous && mapping->writable && !mapping->heap && !mapping->stack)
            memory_each_used_page(mapping->start, mapping->end, relink_vptrs_on_page, migration);
    for_each_kept(migration, relink_vptrs_in);
}

/* Searches a typed block conservatively too if its type is uncertain. What passes for an array of structs may be a
 * larger struct that begins with one, and a pointer that disagrees with a block's type may be the one that is right. */
static void relink_if_ambiguous(struct migration *migration, struct region *region) {
    if (region->type == WIRE_NO_TYPE || region->flags & REGION_VARIABLE)
        return;
    migration->current = region;
    if (region->flags & REGION_BY_PART ||
        (type_of(migration, region)->kind == WIRE_TYPE_STRUCT && is_inferred_array(migration, region)))
        relink_words(migration, region->start, region->size);
}

static void relink_by_type(struct migration *migration, const struct wire_type *type, uint64_t start, uint64_t size,
                           unsigned hints) {
    walk(&(struct walker){migration, migration, .pointer = relink_pointer, .words = relink_words}, type, start, size,
         hints);
}

static void relink_region(struct migration *migration, struct region *region) {
    if (region->type == WIRE_NO_TYPE)
        return;
    migration->current = region;
    unsigned hints = region->flags & REGION_VARIABLE ? migration->plan.roots[region->origin].hints : 0;
    migration->lenient = is_removed(migration, region);
    uint64_t used = size_in_use(&migration->inventory, region);
    relink_by_type(migration, type_of(migration, region), region->start, used, hints);
    /* A std::vector's spare capacity holds the remains of past elements, or one that a thread is about to add. */
    migration->lenient = true;
    if (used < region->size)
        relink_by_type(migration, type_of(migration, region), region->start + used, region->size - used, hints);
    migration->lenient = false;
}

void relink_removed(struct migration *migration, const struct wire_type *type, uint64_t start) {
    migration->lenient = true;
    relink_by_type(migration, type, start, type->old.size, 0);
    migration->lenient = false;
}

static void relink_untyped(struct migration *migration, struct region *block) {
    if (block->type != WIRE_NO_TYPE || block->is_searched || block->flags & (REGION_VARIABLE | REGION_OWN))
        return;
    block->is_searched = 1;
    migration->current = block;
    relink_words(migration, block->start, block->size);
}

static void relink_if_reached(struct migration *migration, struct region *block) {
    if (block->flags & (REGION_BY_VOID | REGION_BY_BYTES | REGION_BY_WORD | REGION_BY_PART | REGION_IS_ARENA))
        relink_untyped(migration, block);
    while (migration->found_by_word.count)
        relink_untyped(migration, migration->found_by_word.items[--migration->found_by_word.count]);
}

static void relink_views(struct migration *migration) {
    const struct typed_address *views = migration->inventory.views.items;
    for (size_t i = 0; i < migration->inventory.views.count; i++) {
        const struct wire_type *type = &migration->plan.types[views[i].type];
        migration->current = region_at(&migration->inventory, views[i].address);
        if (!migration->current || (!(migration->current->flags & REGION_REBUILT) &&
                                    has_room_for(&migration->plan, migration->current, views[i].address, type)))
            relink_by_type(migration, type, views[i].address, type->old.size, 0);
    }
}

void relink(struct migration *migration) {
    migration->current = NULL;
    for (size_t i = 0; i < plan_count(&migration->plan, WIRE_RANGES); i++)
        if (migration->plan.ranges[i].kind != WIRE_RANGE_NO_OBJECTS &&
            migration->plan.ranges[i].kind != WIRE_RANGE_REPLACED)
            (migration->plan.ranges[i].kind == WIRE_RANGE_STACK ? relink_stack
                                                                : relink_range)(migration, &migration->plan.ranges[i]);
    const struct mapping *mappings = migration->inventory.mappings.items;
    for (const struct mapping *mapping = mappings; mapping < mappings + migration->inventory.mappings.count; mapping++)
        if (mapping->stack ? !mapping->searched : mapping->reached && mapping->anonymous && mapping->writable)
            memory_each_used_page(mapping->start, mapping->end, relink_page, migration);
    relink_vptrs(migration);
    for_each_kept(migration, relink_if_ambiguous);
    for_each_kept(migration, relink_region);
    for_each_kept(migration, relink_if_reached);
    relink_views(migration);
}

void relink_unreached(struct migration *migration) {
    migration->lenient = true;
    for_each_kept(migration, relink_untyped);
    migration->lenient = false;
}
