/* What C++ adds to a migration. A word that equals an address point of a vtable is a vptr: it tells the type of the
 * complete object, and it follows its vtable. Members that come or go are constructed or destroyed by helpers that the
 * compiler made, which run once the migration is stored and the new code is in. */
#include "crash/guard.h"
#include "data/mappings.h"
#include "data/regions.h"
#include "data/run.h"
#include "wire/migration.h"

enum {
    FUNCTION_SIZE = 32
};

/* In rows that begin with a uint64_t and are sorted by it. */
static const void *find_row(const void *rows, size_t count, size_t size, uint64_t key) {
    uint64_t row = (uint64_t)rows;
    if (!count)
        return NULL;
    for (; count > 1; count -= count / 2)
        row += load_word(row + count / 2 * size) <= key ? count / 2 * size : 0;
    return load_word(row) == key ? (const void *)row : NULL;
}

const struct wire_vptr *vptr_search(const struct run *run, uint64_t word) {
    return find_row(run->vptrs, run->plan->tables[WIRE_VPTRS].count, sizeof *run->vptrs, word);
}

/* A local that is just a std::function may be in scope, but not constructed. */
static bool holds_old_code(const struct run *run, const struct region *region) {
    return region && !(region->flags & REGION_FIXED && region->size == FUNCTION_SIZE &&
                       run->roots[region->origin].kind == WIRE_ROOT_LOCAL);
}

static bool is_replaced(const struct run *run, uint64_t slot) {
    for (size_t i = 0; i < run->plan->tables[WIRE_RANGES].count; i++)
        if (run->ranges[i].kind == WIRE_RANGE_REPLACED && run->ranges[i].start == slot)
            return true;
    return false;
}

uint64_t vptr_follow(struct run *run, uint64_t slot, const struct wire_vptr *vptr, bool is_certain) {
    const struct wire_type *type = &run->types[vptr->type];
    if (vptr->new_value || !is_certain || run->lenient || (run->dropping_vptrs && type->flags & WIRE_DROPS_VPTRS))
        return vptr->new_value ? vptr->new_value : vptr->old_value;
    if (vptr->offset != WIRE_OLD_CODE)
        refuse(run, WIRE_REFUSED_NO_VTABLE, type, run->current);
    if (holds_old_code(run, run->current) && !is_replaced(run, slot)) {
        ((struct wire_migration_report *)run->report.items)->value = (int64_t)vptr->old_value;
        refuse(run, WIRE_REFUSED_OLD_CODE, NULL, run->current);
    }
    return vptr->old_value;
}

void write_vptrs(struct run *run, const struct wire_type *type, uint64_t to) {
    if (!type->vptrs.count && !run->unconstructed)
        refuse(run, WIRE_REFUSED_NO_VTABLE, type, run->current);
    for (uint32_t i = type->vptrs.first; i < type->vptrs.first + type->vptrs.count; i++)
        store_word(to + (uint64_t)run->values[i].old_value, (uint64_t)run->values[i].new_value);
}

const struct wire_vptr *vptr_of_block(const struct run *run, const struct region *block) {
    bool may_have_one = run->plan->tables[WIRE_VPTRS].count && block->size >= 8;
    const struct wire_vptr *vptr = may_have_one ? vptr_search(run, load_word(block->start)) : NULL;
    return vptr && !vptr->offset && vptr->type != WIRE_NO_TYPE ? vptr : NULL;
}

bool vptr_rules_out(const struct run *run, const struct region *block, const struct wire_type *type) {
    const struct wire_vptr *vptr = type->flags & WIRE_DYNAMIC ? vptr_of_block(run, block) : NULL;
    /* A destructor leaves the vptr of a base behind, so in a larger block it may be only the first element's past. */
    return vptr && run->types[vptr->type].old.id != type->old.id &&
           (run->types[vptr->type].old.size == block->size || !begins_with(run, type, &run->types[vptr->type]));
}

void check_complete_object(struct run *run, uint64_t address, const struct region *region) {
    const struct mapping *mapping = region ? NULL : mappings_find(&run->mappings, address);
    bool is_live = region ? address + 8 <= region->start + region->size
                          : mapping && !mapping->heap && !mapping->stack && address + 8 <= mapping->end;
    const struct wire_vptr *vptr = is_live && !run->lenient ? vptr_find(run, load_word(address)) : NULL;
    const struct wire_type *type = &run->types[vptr ? vptr->type : WIRE_NO_TYPE];
    if (!vptr || !(type->flags & WIRE_CHANGED))
        return;
    struct region place = {.start = address, .flags = REGION_GUEST};
    if (!region)
        refuse(run, WIRE_REFUSED_UNKNOWN_MEMORY, type, &place);
    uint64_t ignored, offset = address - vptr->offset - region->start;
    if (offset >= region->size || !(region->flags & REGION_REBUILT) ||
        locate_live(run, region, region->start + offset, type, &ignored) >= FOUND_RAW)
        refuse(run, WIRE_REFUSED_INSIDE_UNTYPED, type, region);
}

/* One to a virtual function is odd, and tells its slot. One to data is an offset, or -1 for none. A constant gets its
 * new value from its initializer. */
void check_member_pointer(struct run *run, const struct wire_type *type, uint64_t slot) {
    bool depends = type->old.size == 8 ? load_word(slot) != UINT64_MAX : load_word(slot) & 1;
    if (depends && !run->lenient && mappings_cover(&run->mappings, slot, 8, true))
        refuse(run, WIRE_REFUSED_MEMBER_POINTER, type, run->current);
}

bool is_vector_storage(const struct run *run, const struct region *block) {
    return find_row(run->vectors.items, run->vectors.count, sizeof(struct patch), block->start) != NULL;
}

uint64_t size_in_use(const struct run *run, const struct region *block) {
    const struct patch *vector = find_row(run->vectors.items, run->vectors.count, sizeof *vector, block->start);
    return vector && vector->value - block->start < block->size ? vector->value - block->start : block->size;
}

bool cut_off_length(struct region *block, const struct wire_type *type, uint64_t address) {
    uint64_t size = block->size - sizeof(uint64_t);
    if (!(type->flags & WIRE_HAD_DESTRUCTOR) || !(type->flags & WIRE_CHANGED) ||
        address != block->start + sizeof(uint64_t) || block->type != WIRE_NO_TYPE ||
        block->flags & (REGION_VARIABLE | REGION_DECLARED | REGION_HOST | REGION_AFTER_LENGTH) ||
        type->alignment > sizeof(uint64_t) || size % type->old.size || load_word(block->start) != size / type->old.size)
        return false;
    block->start = address;
    block->size = size;
    block->flags |= REGION_AFTER_LENGTH;
    return true;
}

void check_before_array(struct run *run, uint64_t address) {
    const struct region *block = regions_find(&run->blocks, address + sizeof(uint64_t));
    if (block && block->flags & REGION_AFTER_LENGTH && !run->lenient)
        refuse(run, WIRE_REFUSED_CONFLICTING_TYPES, type_of(run, block), block);
}

void check_length(struct run *run, const struct region *block) {
    const struct wire_type *type = type_of(run, block);
    bool has_length = block->flags & REGION_AFTER_LENGTH, needs_length = type->flags & WIRE_HAS_DESTRUCTOR;
    bool may_be_from_new = !(type->flags & WIRE_HAD_DESTRUCTOR) && is_inferred_array(run, block) &&
                           run->sites[block->origin].kind != WIRE_SITE_PLAIN &&
                           !find_row(run->vectors.items, run->vectors.count, sizeof(struct patch), block->start);
    if (has_length ? !needs_length || type->alignment > sizeof(uint64_t) : needs_length && may_be_from_new)
        refuse(run, WIRE_REFUSED_ARRAY_FROM_NEW, type, block);
}

static bool is_blank(uint64_t address, uint64_t size) {
    while (size && !((const char *)address)[size - 1])
        size--;
    return !size;
}

void plan_helper(struct run *run, const struct wire_field *field, uint64_t to, uint64_t from) {
    const struct region *region = run->current;
    struct call call = {field->helper, from + field->old_offset, CALL_LAST};
    if (run->unconstructed)
        return;
    if (field->state == WIRE_FIELD_ADDED) {
        /* A constant initializer or GRAFT_DEFAULTS may have seen to it. */
        if (!field->new_bits && !is_blank(to + field->new_offset, run->types[field->type].new.size))
            return;
        call.object = field->old_offset + (region->flags & REGION_IN_PLACE ? region->start + (to - region->fresh) : to);
        call.time = field->hints & WIRE_HINT_LITERAL ? CALL_DURING_PAUSE : CALL_AFTER_PAUSE;
    } else {
        relink_removed(run, &run->types[field->type], call.object);
    }
    *(struct call *)run_add(run, &run->calls, sizeof call) = call;
}

static void make_call(void *argument) {
    const struct call *call = argument;
    ((void (*)(void *))call->helper)((void *)call->object);
}

void run_helpers(struct run *run, enum call_time time) {
    struct call *calls = run->calls.items;
    for (size_t i = 0; i < run->calls.count; i++)
        if (calls[i].time == time)
            guard_call_callback(make_call, &calls[i]);
}
