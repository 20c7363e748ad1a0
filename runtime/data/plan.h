/* The tables of a migration's plan, which wire/migration.h describes. */
#pragma once

#include "wire/migration.h"

#include <stdbool.h>
#include <string.h>

struct plan {
    const struct wire_migration *header;
    const struct wire_type *types;
    const struct wire_field *fields;
    const struct wire_value *values;
    const struct wire_root *roots;
    const struct wire_range *ranges;
    const struct wire_type_marker *type_markers;
    const struct wire_site *sites;
    const struct wire_vptr *vptrs;
    const uint32_t *type_lists;
    const char *names;
};

/* Finds the tables in these bytes, which it doesn't copy. False if they are not well formed. */
bool plan_init(struct plan *plan, const void *bytes, size_t size);

static inline uint64_t plan_count(const struct plan *plan, enum wire_table table) {
    return plan->header->tables[table].count;
}

/* Whether a pointer to this type says nothing about its target, as void * and char * don't. */
static inline bool is_untyped(const struct plan *plan, const struct wire_type *type) {
    return type == plan->types || type->flags & WIRE_BYTE;
}

/* Whether the field is a virtual base of a class that is itself a base here, so that the field's offset doesn't apply.
 * `hints` are those of the class. */
static inline bool is_absent_virtual_base(const struct wire_field *field, unsigned hints) {
    return hints & WIRE_HINT_BASE && field->hints & WIRE_HINT_VIRTUAL_BASE;
}

/* Whether the field is an alternative, as of a std::variant, that the object at `start` doesn't hold now. */
static inline bool is_inactive_alternative(const struct wire_type *type, const struct wire_field *field,
                                           uint64_t start) {
    uint64_t tag = 0;
    if (!(field->hints & WIRE_HINT_ALTERNATIVE))
        return false;
    memcpy(&tag, (const void *)(start + type->tag.offset), type->tag.size);
    return tag != field->tag;
}
