#include "patch/data/class_conversion.h"

#include "base/memory.h"
#include "binary/types/classes.h"
#include "patch/data/member_helpers.h"

static bool choose_helper(const struct conversions *conversions, struct wire_field *field, uint64_t key) {
    const struct definition *helper = map_get(&conversions->hooks.helpers, key);
    field->helper = helper ? key : 0;
    field->hints |= helper && helper_is_literal(helper) ? WIRE_HINT_LITERAL : 0;
    return helper != NULL;
}

/* An anonymous union is constructed as its member that has an initializer. */
static bool choose_constructor(const struct conversions *conversions, struct wire_field *field,
                               const struct flat_member *part) {
    const struct type *type = part->member.type;
    uint64_t owner = changes_identify(conversions->changes, part->owner);
    for (size_t i = 0; !part->member.name && i < type->member_count; i++)
        if (choose_helper(conversions, field, helper_key(owner, type->members[i].name)))
            return true;
    return choose_helper(conversions, field, helper_key(owner, part->member.name));
}

void class_conversion_check_member(struct conversions *conversions, struct conversion *conversion,
                                   const struct flat_member *part, struct wire_field *field) {
    const struct member *member = &part->member;
    bool is_possible = true, is_vptr = member_is_vptr(member);
    field->hints |= (member->is_base ? WIRE_HINT_BASE : 0) | (member->is_virtual ? WIRE_HINT_VIRTUAL_BASE : 0);
    if (part->is_flattened_base) {
        field->hints |= WIRE_HINT_FLATTENED_BASE;
        field->has_pointers = false;
    }
    if (field->state == WIRE_FIELD_KEPT || part->is_flattened_base)
        return;
    if (field->state == WIRE_FIELD_ADDED)
        field->old_offset = part->owner_offset;
    if (is_vptr || member->is_base)
        is_possible = field->state == WIRE_FIELD_REMOVED && !is_vptr && !needs_destructor(member->type);
    else if (field->state == WIRE_FIELD_ADDED)
        is_possible = choose_constructor(conversions, field, part) || !needs_constructor(member->type);
    else if (needs_destructor(member->type))
        is_possible = choose_helper(conversions, field, helper_key_of_removed(conversions->changes, member->type));
    conversion->wire.flags |= is_possible ? 0 : WIRE_UNCONVERTIBLE;
    conversion->wire.flags |= field->helper && field->state == WIRE_FIELD_REMOVED ? WIRE_DESTROYS : 0;
}

static const struct member *next_dynamic_base(const struct type *type, size_t *index) {
    while (*index < type->member_count) {
        const struct member *member = &type->members[(*index)++];
        if (member->is_base && (member->type->cpp.has_vptr || member->type->incomplete || member->is_virtual))
            return member;
    }
    return NULL;
}

/* The parts of the old vtable and of the new one correspond only if this holds. */
static bool has_same_dynamic_bases(const struct type *old, const struct type *new) {
    for (size_t i = 0, j = 0;;) {
        const struct member *a = next_dynamic_base(old, &i), *b = next_dynamic_base(new, &j);
        if (!a || !b)
            return a == b;
        if (!string_equal(a->name, b->name) || a->is_virtual != b->is_virtual ||
            (a->is_virtual && type_is_only_vptr(a->type) != type_is_only_vptr(b->type)))
            return false;
    }
}

static bool has_virtual_base(const struct type *type) {
    return type->member_count && type->members[type->member_count - 1].is_virtual;
}

static const struct conversion *conversion_of_field(const struct conversions *conversions,
                                                    const struct conversion *conversion, uint32_t index) {
    return conversions->all.items[conversions->fields.items[conversion->wire.first + index].type];
}

/* Whether some bytes belong to a base or a member whose size is not known. */
static bool has_unknown_part(const struct conversions *conversions, const struct conversion *conversion) {
    const struct wire_field *fields = conversions->fields.items;
    for (uint32_t i = 0; i < conversion->wire.count; i++) {
        const struct wire_field *field = &fields[conversion->wire.first + i];
        const struct conversion *part = conversion_of_field(conversions, conversion, i);
        const struct type *element = part->old;
        while (element->kind == TYPE_ARRAY)
            element = element->target;
        if (field->state != WIRE_FIELD_ADDED && element->kind == TYPE_STRUCT && element->incomplete &&
            (!part->wire.old.size || element != part->old))
            return true;
        if (field->hints & WIRE_HINT_BASE && part->wire.flags & WIRE_PARTLY_KNOWN)
            return true;
    }
    return false;
}

/* Whether the parts of the old vtable no longer correspond to those of the new one, so that an object gets all its
 * vptrs anew. */
static bool drops_vptrs(const struct conversions *conversions, const struct conversion *conversion,
                        bool flattens_bases) {
    const struct wire_field *fields = conversions->fields.items;
    for (uint32_t i = 0; i < conversion->wire.count; i++)
        if (fields[conversion->wire.first + i].hints & WIRE_HINT_BASE &&
            conversion_of_field(conversions, conversion, i)->wire.flags & WIRE_DROPS_VPTRS)
            return true;
    return flattens_bases && (conversion->old->cpp.has_vptr || conversion->new->cpp.has_vptr);
}

/* Whether the offsets of the class's virtual bases are unknown. A base that only another unit describes may bring
 * virtual bases that this description lacks. */
static bool is_unplaced(struct conversions *conversions, const struct type *type) {
    for (const struct member *base = type->members; base < type->members + type->member_count; base++) {
        const struct type *known = base->is_base ? changes_live(conversions->changes, base->type) : NULL;
        if (known && ((base->type->incomplete && has_virtual_base(known)) || is_unplaced(conversions, known)))
            return true;
    }
    return type->cpp.has_unplaced_bases;
}

void class_conversion_check(struct conversions *conversions, struct conversion *conversion, bool flattens_bases) {
    const struct type *old = conversion->old, *new = conversion->new;
    uint32_t *flags = &conversion->wire.flags;
    *flags |= old->cpp.has_vptr ? WIRE_DYNAMIC : 0;
    *flags |= (old->cpp.has_destructor ? WIRE_HAD_DESTRUCTOR : 0) | (new->cpp.has_destructor ? WIRE_HAS_DESTRUCTOR : 0);
    if (!old->cpp.is_nontrivial && !new->cpp.is_nontrivial)
        return;
    bool is_retyped = conversion->wire.old.id != conversion->wire.new.id && !string_equal(old->name, new->name);
    bool is_dropping = drops_vptrs(conversions, conversion, flattens_bases);
    if (is_dropping)
        *flags |= WIRE_CHANGED | WIRE_DROPS_VPTRS | (new->cpp.has_vptr ? WIRE_NEEDS_VPTRS : 0);
    if (is_dropping ? has_virtual_base(old) || has_virtual_base(new) : !has_same_dynamic_bases(old, new))
        *flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    bool is_opaque = is_unplaced(conversions, old) || new->cpp.has_unplaced_bases;
    if (conversion_is_changed(conversion) && (is_opaque || is_retyped || has_unknown_part(conversions, conversion)))
        *flags |= WIRE_UNCONVERTIBLE;
    if (has_unknown_part(conversions, conversion))
        *flags |= WIRE_PARTLY_KNOWN | WIRE_HAS_POINTERS;
    if (is_opaque) {
        conversion->wire.kind = WIRE_TYPE_OPAQUE;
        *flags = (*flags | WIRE_HAS_POINTERS | WIRE_MAY_HIDE_POINTERS) & ~(uint32_t)WIRE_FLEXIBLE;
        conversion->wire.count = 0;
    }
}

void class_conversion_describe_member_pointer(struct conversions *conversions, struct conversion *conversion) {
    struct type *owner = changes_live(conversions->changes, conversion->old->cpp.argument);
    bool shifts = conversion->old->size == 8 ? !type_same_layout(owner, changes_after(conversions->changes, owner))
                                             : changes_shift_virtuals(conversions->changes, owner);
    if (shifts)
        conversion->wire.flags |= WIRE_MEMBER_POINTER | WIRE_HAS_POINTERS;
    else if (conversion->old->size > 8) /* it may lead to a function that keeps its old code */
        conversion->wire.flags |= WIRE_MAY_HIDE_POINTERS | WIRE_HAS_POINTERS | WIRE_NO_STORAGE;
}
