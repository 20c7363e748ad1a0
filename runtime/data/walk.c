/* Visits the pointers of objects in their old layout. */
#include "data/run.h"
#include "wire/migration.h"

static void walk_struct(struct run *run, const struct visitor *visitor, const struct wire_type *type, uint64_t start,
                        unsigned hints);

static inline void walk_one(struct run *run, const struct visitor *visitor, const struct wire_type *type,
                            uint64_t start, unsigned hints) {
    if (type->kind == WIRE_TYPE_POINTER) {
        visitor->pointer(run, start, &run->types[type->target], hints);
    } else if (type->flags & WIRE_MEMBER_POINTER) {
        check_member_pointer(run, type, start);
    } else if (type->flags & WIRE_MAY_HIDE_POINTERS) {
        if (visitor->words && !(visitor->only_storage && type->flags & WIRE_NO_STORAGE))
            visitor->words(run, start, type->old.size);
    } else if (type->kind == WIRE_TYPE_ARRAY) {
        walk(run, visitor, &run->types[type->target], start, type->old.size, hints);
    } else if (type->kind == WIRE_TYPE_STRUCT) {
        walk_struct(run, visitor, type, start, hints);
    }
}

static void walk_struct(struct run *run, const struct visitor *visitor, const struct wire_type *type, uint64_t start,
                        unsigned hints) {
    const struct wire_field *field = &run->fields[type->first], *end = field + type->count;
    if (type->container.kind && visitor->container)
        visitor->container(run, type, start);
    for (; field < end; field++)
        if (field->has_pointers && !is_elsewhere(field, hints) && !is_not_chosen(type, field, start) &&
            (field->state == WIRE_FIELD_KEPT ||
             (field->state == WIRE_FIELD_REMOVED && (type->callback || field->helper))))
            walk_one(run, visitor, &run->types[field->type], start + field->old_offset, field->hints);
}

void walk(struct run *run, const struct visitor *visitor, const struct wire_type *type, uint64_t start, uint64_t size,
          unsigned hints) {
    if (type->flags & (WIRE_MAY_HIDE_POINTERS | WIRE_BYTE)) {
        if (visitor->words)
            visitor->words(run, start, size);
    } else if (type->kind == WIRE_TYPE_STRUCT && type->flags & WIRE_FLEXIBLE) {
        if (size < type->old.size)
            return;
        const struct wire_field *tail = &run->fields[type->target];
        walk_one(run, visitor, type, start, hints);
        walk(run, visitor, &run->types[run->types[tail->type].target], start + tail->old_offset,
             size - tail->old_offset, tail->hints);
    } else if (type->flags & WIRE_HAS_POINTERS && type->old.size) {
        for (uint64_t end = type->old.size; end <= size; end += type->old.size)
            walk_one(run, visitor, type, start + end - type->old.size, hints);
    }
}
