/* What C++ adds to the row of a struct: base classes, and members that need a constructor or a destructor. What can't
 * be done makes it immovable. */
#include "patch/data/pairs.h"

#include "base/memory.h"
#include "patch/data/member_helpers.h"

static bool choose_helper(const struct pairs *pairs, struct wire_field *field, uint64_t key) {
    const struct definition *helper = map_get(&pairs->helpers, key);
    field->helper = helper ? key : 0;
    field->hints |= helper && helper_is_literal(helper) ? WIRE_HINT_LITERAL : 0;
    return helper != NULL;
}

/* An anonymous union is constructed as its member that has an initializer. */
static bool choose_constructor(const struct pairs *pairs, struct wire_field *field, const struct part *part) {
    const struct type *type = part->member.type;
    uint64_t owner = changes_identify(pairs->changes, part->owner);
    for (size_t i = 0; !part->member.name && i < type->member_count; i++)
        if (choose_helper(pairs, field, helper_key(owner, type->members[i].name)))
            return true;
    return choose_helper(pairs, field, helper_key(owner, part->member.name));
}

void pairs_weigh_member(struct pairs *pairs, struct pair *pair, const struct part *part, struct wire_field *field) {
    const struct member *member = &part->member;
    bool is_possible = true, is_vptr = part_is_vptr(member);
    field->hints |= (member->is_base ? WIRE_HINT_BASE : 0) | (member->is_virtual ? WIRE_HINT_VIRTUAL_BASE : 0);
    if (part->is_outline) {
        field->hints |= WIRE_HINT_FLATTENED_BASE;
        field->has_pointers = false;
    }
    if (field->state == WIRE_FIELD_KEPT || part->is_outline)
        return;
    if (field->state == WIRE_FIELD_ADDED)
        field->old_offset = part->owner_offset;
    if (is_vptr || member->is_base)
        is_possible = field->state == WIRE_FIELD_REMOVED && !is_vptr && !needs_destructor(member->type);
    else if (field->state == WIRE_FIELD_ADDED)
        is_possible = choose_constructor(pairs, field, part) || !needs_constructor(member->type);
    else if (needs_destructor(member->type))
        is_possible = choose_helper(pairs, field, helper_key_of_removed(pairs->changes, member->type));
    pair->row.flags |= is_possible ? 0 : WIRE_UNCONVERTIBLE;
    pair->row.flags |= field->helper && field->state == WIRE_FIELD_REMOVED ? WIRE_DESTROYS : 0;
}

static const struct member *next_dynamic_base(const struct type *type, size_t *index) {
    while (*index < type->member_count) {
        const struct member *member = &type->members[(*index)++];
        if (member->is_base && (member->type->dynamic || member->type->incomplete || member->is_virtual))
            return member;
    }
    return NULL;
}

/* Only then do the parts of the old vtable and of the new one correspond. */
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

static const struct pair *pair_of_field(const struct pairs *pairs, const struct pair *pair, uint32_t index) {
    return pairs->all.items[pairs->fields.items[pair->row.first + index].type];
}

/* Whether some bytes belong to a base or a member whose size is not known. */
static bool has_unknown_part(const struct pairs *pairs, const struct pair *pair) {
    const struct wire_field *fields = pairs->fields.items;
    for (uint32_t i = 0; i < pair->row.count; i++) {
        const struct wire_field *field = &fields[pair->row.first + i];
        const struct pair *part = pair_of_field(pairs, pair, i);
        const struct type *element = part->old;
        while (element->kind == TYPE_ARRAY)
            element = element->target;
        if (field->state != WIRE_FIELD_ADDED && element->kind == TYPE_STRUCT && element->incomplete &&
            (!part->row.old.size || element != part->old))
            return true;
        if (field->hints & WIRE_HINT_BASE && part->row.flags & WIRE_PARTLY_KNOWN)
            return true;
    }
    return false;
}

/* The old vtable's parts no longer correspond to the new one's, so an object gets all its vptrs anew. */
static bool drops_vptrs(const struct pairs *pairs, const struct pair *pair, bool is_regrouped) {
    const struct wire_field *fields = pairs->fields.items;
    for (uint32_t i = 0; i < pair->row.count; i++)
        if (fields[pair->row.first + i].hints & WIRE_HINT_BASE &&
            pair_of_field(pairs, pair, i)->row.flags & WIRE_DROPS_VPTRS)
            return true;
    return is_regrouped && (pair->old->dynamic || pair->new->dynamic);
}

/* A base that another unit describes may bring virtual bases, which this description knows nothing of. */
static bool is_unplaced(struct pairs *pairs, const struct type *type) {
    for (const struct member *base = type->members; base < type->members + type->member_count; base++) {
        const struct type *known = base->is_base ? changes_live(pairs->changes, base->type) : NULL;
        if (known && ((base->type->incomplete && has_virtual_base(known)) || is_unplaced(pairs, known)))
            return true;
    }
    return type->unplaced;
}

void pairs_weigh_class(struct pairs *pairs, struct pair *pair, bool is_regrouped) {
    const struct type *old = pair->old, *new = pair->new;
    uint32_t *flags = &pair->row.flags;
    *flags |= old->dynamic ? WIRE_DYNAMIC : 0;
    *flags |= (old->has_destructor ? WIRE_HAD_DESTRUCTOR : 0) | (new->has_destructor ? WIRE_HAS_DESTRUCTOR : 0);
    if (!old->managed && !new->managed)
        return;
    bool is_retyped = pair->row.old.id != pair->row.new.id && !string_equal(old->name, new->name);
    bool is_dropping = drops_vptrs(pairs, pair, is_regrouped);
    if (is_dropping)
        *flags |= WIRE_CHANGED | WIRE_DROPS_VPTRS | (new->dynamic ? WIRE_NEEDS_VPTRS : 0);
    if (is_dropping ? has_virtual_base(old) || has_virtual_base(new) : !has_same_dynamic_bases(old, new))
        *flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    bool is_opaque = is_unplaced(pairs, old) || new->unplaced;
    if (pair_is_changed(pair) && (is_opaque || is_retyped || has_unknown_part(pairs, pair)))
        *flags |= WIRE_UNCONVERTIBLE;
    if (has_unknown_part(pairs, pair))
        *flags |= WIRE_PARTLY_KNOWN | WIRE_HAS_POINTERS;
    if (is_opaque) {
        pair->row.kind = WIRE_TYPE_OPAQUE;
        *flags = (*flags | WIRE_HAS_POINTERS | WIRE_MAY_HIDE_POINTERS) & ~(uint32_t)WIRE_FLEXIBLE;
        pair->row.count = 0;
    }
}

void pairs_describe_member_pointer(struct pairs *pairs, struct pair *pair) {
    struct type *owner = changes_live(pairs->changes, pair->old->argument);
    bool shifts = pair->old->size == 8 ? !type_same_layout(owner, changes_after(pairs->changes, owner))
                                       : changes_shift_virtuals(pairs->changes, owner);
    if (shifts)
        pair->row.flags |= WIRE_MEMBER_POINTER | WIRE_HAS_POINTERS;
    else if (pair->old->size > 8) /* it may lead to a function that keeps its old code */
        pair->row.flags |= WIRE_MAY_HIDE_POINTERS | WIRE_HAS_POINTERS | WIRE_NO_STORAGE;
}
