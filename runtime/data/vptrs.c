/* A word that equals an address point of a vtable is taken for a vptr. It tells the type of the complete object,
 * whatever the pointers to that object say. If the edit replaces the vtable, the word gets the new address point. */
#include "data/vptrs.h"

#include "data/locate.h"

enum {
    STD_FUNCTION_SIZE = 32
};

/* A local that is just one std::function is exempt: it may be in scope, but not constructed yet. */
static bool may_call_old_code(const struct migration *migration, const struct region *region) {
    return region && !(region->flags & REGION_FIXED && region->size == STD_FUNCTION_SIZE &&
                       migration->plan.roots[region->origin].kind == WIRE_ROOT_LOCAL);
}

static bool is_replaced(const struct migration *migration, uint64_t slot) {
    for (size_t i = 0; i < plan_count(&migration->plan, WIRE_RANGES); i++)
        if (migration->plan.ranges[i].kind == WIRE_RANGE_REPLACED && migration->plan.ranges[i].start == slot)
            return true;
    return false;
}

uint64_t vptr_follow(struct migration *migration, uint64_t slot, const struct wire_vptr *vptr, bool is_certain) {
    const struct wire_type *type = &migration->plan.types[vptr->type];
    if (vptr->new_value || !is_certain || migration->lenient ||
        (migration->dropping_vptrs && type->flags & WIRE_DROPS_VPTRS))
        return vptr->new_value ? vptr->new_value : vptr->old_value;
    if (vptr->offset != WIRE_OLD_CODE)
        refuse(migration, WIRE_REFUSED_NO_VTABLE, type, migration->current);
    if (may_call_old_code(migration, migration->current) && !is_replaced(migration, slot)) {
        migration->report->value = (int64_t)vptr->old_value;
        refuse(migration, WIRE_REFUSED_OLD_CODE, NULL, migration->current);
    }
    return vptr->old_value;
}

void vptr_check_object(struct migration *migration, uint64_t address, const struct region *region) {
    const struct mapping *mapping = region ? NULL : mappings_find(&migration->inventory.mappings, address);
    bool is_live = region ? address + 8 <= region->start + region->size
                          : mapping && !mapping->heap && !mapping->stack && address + 8 <= mapping->end;
    const struct wire_vptr *vptr =
        is_live && !migration->lenient ? vptr_find(&migration->plan, load_word(address)) : NULL;
    const struct wire_type *type = &migration->plan.types[vptr ? vptr->type : WIRE_NO_TYPE];
    if (!vptr || !(type->flags & WIRE_CHANGED))
        return;
    struct region place = {.start = address, .flags = REGION_IN_ARENA};
    if (!region)
        refuse(migration, WIRE_REFUSED_UNKNOWN_MEMORY, type, &place);
    uint64_t ignored, offset = address - vptr->offset - region->start;
    if (offset >= region->size || !(region->flags & REGION_REBUILT) ||
        locate_live(&migration->plan, region, region->start + offset, type, &ignored) >= FOUND_RAW)
        refuse(migration, WIRE_REFUSED_INSIDE_UNTYPED, type, region);
}

const struct wire_vptr *vptr_of_block(const struct plan *plan, const struct region *block) {
    const struct wire_vptr *vptr = block->size >= 8 ? vptr_find(plan, load_word(block->start)) : NULL;
    return vptr && !vptr->offset && vptr->type != WIRE_NO_TYPE ? vptr : NULL;
}

bool vptr_rules_out(const struct plan *plan, const struct region *block, const struct wire_type *type) {
    const struct wire_vptr *vptr = type->flags & WIRE_DYNAMIC ? vptr_of_block(plan, block) : NULL;
    /* A destructor leaves the vptr of a base class behind. In a larger block, that may only mean that the first element
     * has been destroyed. */
    return vptr && plan->types[vptr->type].old.id != type->old.id &&
           (plan->types[vptr->type].old.size == block->size || !begins_with(plan, type, &plan->types[vptr->type]));
}

void vptrs_write(const struct plan *plan, const struct wire_type *type, uint64_t to) {
    for (uint32_t i = type->vptrs.first; i < type->vptrs.first + type->vptrs.count; i++)
        store_word(to + (uint64_t)plan->values[i].old_value, (uint64_t)plan->values[i].new_value);
}
