/* An offset alone is ambiguous: a struct, its first member and that member's first element all start at 0, and the edit
 * may move them apart. The type of the pointer tells which of them is meant. A pointer without a type means the
 * outermost. */
#include "data/locate.h"

struct search {
    const struct plan *plan;
    const struct wire_type *wanted;
    uint64_t new_offset;
    unsigned hints;   /* of the field that is being searched */
    uint64_t address; /* the live address that is looked up, or 0 if the question is about the type alone */
    bool *is_last;    /* may be null; set if what is found is the last of several elements */
};

static enum finding search_object(struct search *search, const struct wire_type *type, uint64_t size, uint64_t offset);

static bool has_flexible_array(const struct wire_type *type) {
    return type->kind == WIRE_TYPE_STRUCT && type->flags & WIRE_FLEXIBLE;
}

static enum finding search_elements(struct search *search, const struct wire_type *element, uint64_t size,
                                    uint64_t offset, uint64_t new_count) {
    if (!element->old.size)
        return NOT_FOUND;
    uint64_t index = offset < element->old.size ? 0 : offset / element->old.size;
    uint64_t before = search->new_offset;
    search->hints = 0;
    search->new_offset += index * element->new.size;
    enum finding finding = search_object(search, element, element->old.size, offset - index * element->old.size);
    if (finding == NOT_FOUND && element->kind == WIRE_TYPE_NUMBER && search->wanted &&
        search->wanted->old.size <= size - offset)
        return FOUND_RAW;
    if (finding == FOUND && search->is_last && element->old.id == search->wanted->old.id && index &&
        offset + element->old.size == size)
        *search->is_last = true;
    if (finding == FOUND && index >= new_count) {
        search->new_offset = before + new_count * element->new.size;
        return FOUND_DROPPED;
    }
    return finding;
}

/* The alternative that the live object holds, or null if that is not known. */
static const struct wire_field *find_active_alternative(const struct search *search, const struct wire_type *type,
                                                        uint64_t offset) {
    const struct wire_field *field = &search->plan->fields[type->first], *end = field + type->count;
    for (; type->tag.size && search->address && field < end; field++)
        if (field->hints & WIRE_HINT_ALTERNATIVE && !is_inactive_alternative(type, field, search->address - offset))
            return field;
    return NULL;
}

static enum finding search_fields(struct search *search, const struct wire_type *type, uint64_t size, uint64_t offset) {
    const struct wire_field *fields = search->plan->fields, *active = find_active_alternative(search, type, offset);
    const struct search whole = *search;
    for (uint32_t i = type->first; i < type->first + type->count; i++) {
        const struct wire_field *field = &fields[i];
        const struct wire_type *part = &search->plan->types[field->type];
        uint64_t extent = has_flexible_array(type) && i == type->target ? size - field->old_offset : part->old.size;
        if (field->state == WIRE_FIELD_ADDED || field->old_bits || offset - field->old_offset >= extent ||
            is_absent_virtual_base(field, whole.hints) ||
            (active && field != active && field->hints & WIRE_HINT_ALTERNATIVE))
            continue;
        if (field->hints & WIRE_HINT_FLATTENED_BASE &&
            (offset != field->old_offset || (search->wanted && search->wanted->old.id != part->old.id)))
            continue;
        search->new_offset = whole.new_offset + field->new_offset;
        search->hints = field->hints;
        enum finding finding = search_object(search, part, extent, offset - field->old_offset);
        if (finding == NOT_FOUND &&
            field->hints & (WIRE_HINT_BASE | WIRE_HINT_ALTERNATIVE)) /* other fields overlap it */
            continue;
        if (finding == FOUND && field->new_bits)
            return FOUND_RETYPED;
        return finding < FOUND_RAW && field->state == WIRE_FIELD_REMOVED ? FOUND_REMOVED : finding;
    }
    return NOT_FOUND;
}

static enum finding search_object(struct search *search, const struct wire_type *type, uint64_t size, uint64_t offset) {
    const struct wire_type *wanted = search->wanted;
    if (offset == 0 && (!wanted || wanted->old.id == type->old.id))
        return !wanted || wanted->new.id == type->new.id ? FOUND : FOUND_RETYPED;
    bool is_scalar = type->kind == WIRE_TYPE_NUMBER || type->kind == WIRE_TYPE_POINTER;
    if (is_scalar)
        return NOT_FOUND;
    if (type->kind == WIRE_TYPE_UNION || type->kind == WIRE_TYPE_OPAQUE) {
        search->new_offset += offset;
        if (wanted && wanted->old.size > size - offset)
            return NOT_FOUND;
        return wanted && wanted->flags & WIRE_CHANGED ? FOUND_RAW : FOUND;
    }
    enum finding finding;
    if (type->kind == WIRE_TYPE_STRUCT)
        finding = search_fields(search, type, size, offset);
    else
        finding = search_elements(search, &search->plan->types[type->target], size, offset,
                                  type->flags & WIRE_FLEXIBLE ? UINT64_MAX : type->new.count);
    return finding == FOUND && type->flags & WIRE_ONLY_IF_ZERO ? FOUND_RETYPED : finding;
}

static enum finding search_whole(struct search search, const struct wire_type *type, uint64_t size, uint64_t offset,
                                 uint64_t *new_offset) {
    enum finding finding = has_flexible_array(type) ? search_object(&search, type, size, offset)
                                                    : search_elements(&search, type, size, offset, UINT64_MAX);
    *new_offset = search.new_offset;
    return finding;
}

enum finding locate(const struct plan *plan, const struct wire_type *type, uint64_t size, uint64_t offset,
                    const struct wire_type *wanted, uint64_t *new_offset) {
    return search_whole((struct search){.plan = plan, .wanted = wanted}, type, size, offset, new_offset);
}

enum finding locate_live(const struct plan *plan, const struct region *region, uint64_t address,
                         const struct wire_type *wanted, uint64_t *new_offset) {
    uint64_t offset = address - region->start;
    struct search search = {.plan = plan, .wanted = wanted, .address = offset < region->size ? address : 0};
    return search_whole(search, &plan->types[region->type], region->size, offset, new_offset);
}

bool ends_an_array(const struct plan *plan, const struct region *region, uint64_t address,
                   const struct wire_type *element) {
    bool is_last = false;
    uint64_t last = address - element->old.size, ignored;
    if (region->type != WIRE_NO_TYPE && element->old.size && element->old.size <= address - region->start)
        search_whole((struct search){.plan = plan, .wanted = element, .address = last, .is_last = &is_last},
                     &plan->types[region->type], region->size, last - region->start, &ignored);
    return is_last;
}

bool has_room_for(const struct plan *plan, const struct region *region, uint64_t address,
                  const struct wire_type *type) {
    uint64_t ignored;
    return region->type == WIRE_NO_TYPE || plan->types[region->type].kind == WIRE_TYPE_UNION ||
           locate_live(plan, region, address, type, &ignored) == FOUND_RAW;
}

static bool shares_first_fields(const struct plan *plan, const struct wire_type *whole, const struct wire_type *part) {
    if (whole->kind != WIRE_TYPE_STRUCT || part->kind != WIRE_TYPE_STRUCT)
        return false;
    uint32_t shared = 0;
    for (; shared < part->count && plan->fields[part->first + shared].state != WIRE_FIELD_ADDED; shared++) {
        if (shared >= whole->count)
            return false;
        const struct wire_field *a = &plan->fields[whole->first + shared], *b = &plan->fields[part->first + shared];
        if (a->old_offset != b->old_offset || strcmp(plan->names + a->name, plan->names + b->name) != 0)
            return false;
    }
    return shared > 0 && shared < whole->count && plan->fields[whole->first + shared].state != WIRE_FIELD_ADDED;
}

bool begins_with(const struct plan *plan, const struct wire_type *whole, const struct wire_type *part) {
    uint64_t ignored;
    return part->old.size <= whole->old.size && (locate(plan, whole, whole->old.size, 0, part, &ignored) < FOUND_RAW ||
                                                 shares_first_fields(plan, whole, part));
}

static const struct wire_type *flexible_element(const struct plan *plan, const struct wire_type *type) {
    return &plan->types[plan->types[plan->fields[type->target].type].target];
}

bool type_fits(const struct plan *plan, const struct wire_type *type, uint64_t size) {
    if (size == type->old.size)
        return true;
    if (size < type->old.size || type->flags & WIRE_OPEN_ENDED)
        return false;
    if (!has_flexible_array(type))
        return type->old.size && size % type->old.size == 0;
    uint64_t stride = flexible_element(plan, type)->old.size;
    return (size - type->old.size) % stride == 0 || (size - plan->fields[type->target].old_offset) % stride == 0;
}

uint64_t new_size_of(const struct plan *plan, const struct wire_type *type, uint64_t size) {
    if (size == type->old.size && !has_flexible_array(type))
        return type->new.size;
    if (!has_flexible_array(type))
        return type->old.size ? size / type->old.size * type->new.size : type->new.size;
    const struct wire_field *tail = &plan->fields[type->target];
    const struct wire_type *element = flexible_element(plan, type);
    if (tail->state == WIRE_FIELD_REMOVED)
        return type->new.size;
    return type->new.size + (size - tail->old_offset) / element->old.size * element->new.size;
}
