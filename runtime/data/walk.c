/* Recurses through arrays and structs, and skips the parts whose types hold no pointers. */
#include "data/walk.h"

static void walk_struct(const struct walker *walker, const struct wire_type *type, uint64_t start, unsigned hints);

/* A pointer to a virtual function is odd, and encodes a vtable slot. A pointer to a data member is an offset, or -1 for
 * null. Neither can be converted. A constant is fine, since it gets its new value from its initializer. */
static void check_member_pointer(struct migration *migration, const struct wire_type *type, uint64_t slot) {
    bool depends = type->old.size == 8 ? load_word(slot) != UINT64_MAX : load_word(slot) & 1;
    if (depends && !migration->lenient && mappings_cover(&migration->inventory.mappings, slot, 8, true))
        refuse(migration, WIRE_REFUSED_MEMBER_POINTER, type, migration->current);
}

static inline void walk_one(const struct walker *walker, const struct wire_type *type, uint64_t start, unsigned hints) {
    if (type->kind == WIRE_TYPE_POINTER) {
        walker->pointer(walker->user, start, &walker->migration->plan.types[type->target], hints);
    } else if (type->flags & WIRE_MEMBER_POINTER) {
        check_member_pointer(walker->migration, type, start);
    } else if (type->flags & WIRE_MAY_HIDE_POINTERS) {
        if (walker->words && !(walker->only_storage && type->flags & WIRE_NO_STORAGE))
            walker->words(walker->user, start, type->old.size);
    } else if (type->kind == WIRE_TYPE_ARRAY) {
        walk(walker, &walker->migration->plan.types[type->target], start, type->old.size, hints);
    } else if (type->kind == WIRE_TYPE_STRUCT) {
        walk_struct(walker, type, start, hints);
    }
}

/* A removed field counts only if a GRAFT_CONVERT() callback or its destructor will still look at it. */
static void walk_struct(const struct walker *walker, const struct wire_type *type, uint64_t start, unsigned hints) {
    const struct wire_field *field = &walker->migration->plan.fields[type->first], *end = field + type->count;
    if (type->container.kind && walker->container)
        walker->container(walker->user, type, start);
    for (; field < end; field++)
        if (field->has_pointers && !is_absent_virtual_base(field, hints) &&
            !is_inactive_alternative(type, field, start) &&
            (field->state == WIRE_FIELD_KEPT ||
             (field->state == WIRE_FIELD_REMOVED && (type->callback || field->helper))))
            walk_one(walker, &walker->migration->plan.types[field->type], start + field->old_offset, field->hints);
}

void walk(const struct walker *walker, const struct wire_type *type, uint64_t start, uint64_t size, unsigned hints) {
    if (type->flags & (WIRE_MAY_HIDE_POINTERS | WIRE_BYTE)) {
        if (walker->words)
            walker->words(walker->user, start, size);
    } else if (type->kind == WIRE_TYPE_STRUCT && type->flags & WIRE_FLEXIBLE) {
        if (size < type->old.size)
            return;
        const struct wire_field *tail = &walker->migration->plan.fields[type->target];
        walk_one(walker, type, start, hints);
        walk(walker, &walker->migration->plan.types[walker->migration->plan.types[tail->type].target],
             start + tail->old_offset, size - tail->old_offset, tail->hints);
    } else if (type->flags & WIRE_HAS_POINTERS && type->old.size) {
        for (uint64_t end = type->old.size; end <= size; end += type->old.size)
            walk_one(walker, type, start + end - type->old.size, hints);
    }
}
