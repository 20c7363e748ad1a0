/* All but structs and unions. A pair's parts are made before it, and its pointers' targets after. */
#include "patch/data/pairs.h"

#include "base/memory.h"
#include "patch/data/erased.h"
#include "patch/data/matching.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static struct pair *start_pair(struct pairs *pairs, struct type *old, struct type *new) {
    struct pair *pair = memory_alloc(sizeof *pair);
    pair->old = old;
    pair->new = new;
    pair->row = (struct wire_type){.old = {.size = old->size, .id = changes_identify(pairs->changes, old)},
                                   .new = {.size = new->size, .id = changes_identify(pairs->changes, new)},
                                   .alignment = (uint32_t) new->alignment};
    if (map_get(&pairs->defaults, pair->row.new.id))
        pair->row.flags |= WIRE_DEFAULTS;
    return pair;
}

static struct pair *add_pair(struct pairs *pairs, struct pair *pair) {
    if (pair->row.old.size != pair->row.new.size)
        pair->row.flags |= WIRE_CHANGED;
    pair->index = (uint32_t)pairs->all.count;
    list_push(&pairs->all, pair);
    return pair;
}

void pairs_init(struct pairs *pairs, struct changes *changes) {
    *pairs = (struct pairs){.changes = changes};
    struct type *nothing = types_read(&changes->fresh.types, NULL);
    add_pair(pairs, start_pair(pairs, nothing, nothing));
    buffer_append(&pairs->names, "", 1);
    erased_find(changes, &pairs->erased);
}

void pairs_deinit(struct pairs *pairs) {
    list_deinit(&pairs->all, free);
    list_deinit(&pairs->erased, free);
    list_clear(&pairs->fields);
    list_clear(&pairs->values);
    buffer_deinit(&pairs->names);
    map_clear(&pairs->defaults);
    map_clear(&pairs->callbacks);
    map_clear(&pairs->helpers);
    map_clear(&pairs->by_old);
    map_clear(&pairs->blanks);
}

/* ---- Numbers ---- */

static enum wire_number format_of(const struct type *type) {
    if (!type_is_number(type) || !type->size)
        return WIRE_NUMBER_NONE;
    if (type->encoding == DW_ATE_float)
        return type->size == 4 || type->size == 8 || string_equal(type->name, "long double") ? WIRE_NUMBER_FLOAT
                                                                                             : WIRE_NUMBER_NONE;
    if (type->size > 8)
        return WIRE_NUMBER_NONE;
    switch (type->encoding) {
    case DW_ATE_boolean:
        return WIRE_NUMBER_BOOL;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return WIRE_NUMBER_SIGNED;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
        return WIRE_NUMBER_UNSIGNED;
    default:
        return WIRE_NUMBER_NONE;
    }
}

static bool is_integer(unsigned format) {
    return format == WIRE_NUMBER_SIGNED || format == WIRE_NUMBER_UNSIGNED;
}

static bool is_flag_set(const struct type *type) {
    uint64_t single = 0, all = 0;
    for (size_t i = 0; i < type->enumerator_count; i++) {
        uint64_t value = (uint64_t)type->enumerators[i].value;
        all |= value;
        single |= value & (value - 1) ? 0 : value;
    }
    return all == single;
}

/* The runtime takes the first row for a value, so that of two names for it, one that is kept decides. */
static void add_values(struct pairs *pairs, struct pair *pair) {
    struct matching matching;
    matching_init(&matching, pairs->changes, pair->old, pair->new);
    pair->row.first = (uint32_t)pairs->values.count;
    for (uint64_t removed = 0; removed <= 1; removed++) {
        for (size_t i = 0; i < matching.old_count; i++) {
            if ((matching.successor[i] == MATCH_NONE) != removed)
                continue;
            struct wire_value value = {pair->old->enumerators[i].value,
                                       removed ? 0 : pair->new->enumerators[matching.successor[i]].value, removed};
            list_push(&pairs->values, value);
            pair->row.count++;
        }
    }
    pair->row.flags |= WIRE_CHANGED | (is_flag_set(pair->old) ? WIRE_FLAG_SET : 0);
    matching_deinit(&matching);
}

static bool is_character(const struct type *type) {
    return string_equal(type->name, "char") || string_equal(type->name, "wchar_t") || type->encoding == DW_ATE_UTF;
}

static void describe_number(struct pairs *pairs, struct pair *pair) {
    struct wire_type *row = &pair->row;
    const struct type *old = pair->old, *new = pair->new;
    row->kind = WIRE_TYPE_NUMBER;
    row->flags |= is_character(old) ? WIRE_CHARACTER : 0;
    row->old.number = format_of(old);
    row->new.number = format_of(new);
    if (!row->old.number || !row->new.number) {
        if (!type_same_layout(old, new))
            row->flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
    } else if (old->kind == TYPE_ENUM && new->kind == TYPE_ENUM && !type_same_layout(old, new)) {
        add_values(pairs, pair);
    } else if (old->size != new->size ||
               (row->old.number != row->new.number && !(is_integer(row->old.number) && is_integer(row->new.number)))) {
        row->flags |= WIRE_CHANGED;
    } else if (is_integer(row->old.number) && old->size == 8) {
        row->flags |= WIRE_MAY_HIDE_POINTERS | WIRE_HAS_POINTERS;
    } else if (is_integer(row->old.number) && old->size == 1 && !old->enumerator_count) {
        row->flags |= WIRE_BYTE;
    }
}

/* ---- The rest ---- */

static bool is_padded_if_atomic(const struct type *type) {
    return type->size < 16 && type->size & (type->size - 1);
}

/* clang pads a small atomic struct to a power of two. No debug info tells that size, and a generation's doesn't even
 * tell which uses of the struct are atomic. So neither it nor an array of it can be laid out anew. */
static void weigh_atomic(struct pairs *pairs, struct pair *pair) {
    const struct pair *value = pair->row.kind == WIRE_TYPE_ARRAY ? pair->target : pair;
    if ((value == pair && !pair_is_changed(pair)) ||
        !(is_padded_if_atomic(value->old) || is_padded_if_atomic(value->new)))
        return;
    struct catalogs *catalogs = &pairs->changes->layouts->catalogs;
    for (size_t i = 0; i < catalogs->atomics.count; i++) {
        if (changes_identify(pairs->changes, types_read(&catalogs->types, catalogs->atomics.items[i])) !=
            value->row.old.id)
            continue;
        pair->row.flags = (pair->row.flags | WIRE_HAS_POINTERS | WIRE_UNCONVERTIBLE) & ~(uint32_t)WIRE_SIMPLE;
        pair->obstacle = "a struct that is used as _Atomic, which clang pads unless its size is a power of two";
    }
}

static bool differ_only_in_bounds(const struct type *old, const struct type *new) {
    if (old->kind != new->kind || old->member_count != new->member_count)
        return false;
    for (size_t i = 0; i < old->member_count; i++)
        if (!differ_only_in_bounds(old->members[i].type, new->members[i].type))
            return false;
    return old->kind == TYPE_ARRAY ? differ_only_in_bounds(old->target, new->target)
                                   : old->member_count || old->size == new->size;
}

/* Bytes that grow in step with a struct are room for it, as for a saved copy or for placement new. If only the struct's
 * arrays change, it is more likely that one macro sizes both. */
static void weigh_room(struct pairs *pairs, struct pair *pair) {
    for (size_t i = 0; i < pairs->changes->changed.count; i++) {
        const struct change *change = pairs->changes->changed.items[i];
        const struct type *old = change->old, *new = change->new;
        if (old->kind != TYPE_STRUCT || !old->size || change->entry->in_library || pair->old->size % old->size ||
            pair->old->size / old->size * new->size != pair->new->size || differ_only_in_bounds(old, new))
            continue;
        pair->row.flags |= WIRE_ONLY_IF_ZERO;
        pair->room_for = old;
    }
}

static void describe_array(struct pairs *pairs, struct pair *pair) {
    struct wire_type *row = &pair->row;
    struct pair *element = pair->target = pairs_get(pairs, pair->old->target, pair->new->target);
    row->kind = WIRE_TYPE_ARRAY;
    row->target = element->index;
    row->old.count = pair->old->count;
    row->new.count = pair->new->count;
    row->old.size = row->old.count * element->row.old.size;
    row->new.size = row->new.count * element->row.new.size;
    row->flags |= element->row.flags & (WIRE_CHANGED | WIRE_HAS_POINTERS | WIRE_DEFAULTS | WIRE_DESTROYS);
    if (!row->old.count)
        row->flags |= WIRE_FLEXIBLE;
    if (row->old.count == row->new.count && pair_is_changed(element))
        pair->culprit = element;
    if (row->old.count != row->new.count) {
        row->flags |= WIRE_CHANGED;
        if (element->new->managed || (element->new->constructed && row->new.count > row->old.count))
            row->flags |= WIRE_UNCONVERTIBLE;
        if (element->row.flags & WIRE_BYTE)
            weigh_room(pairs, pair);
    }
    if (element->row.flags & WIRE_BYTE && string_equal(element->new->name, "char"))
        row->flags |= WIRE_TEXT;
    if (element->row.flags & (WIRE_BYTE | WIRE_MAY_HIDE_POINTERS) && row->old.size >= 8)
        row->flags |= WIRE_HAS_POINTERS | (pair_is_changed(pair) ? 0 : WIRE_MAY_HIDE_POINTERS);
}

static void describe(struct pairs *pairs, struct pair *pair) {
    enum type_kind kind = pair->old->kind;
    if (type_is_number(pair->old)) {
        describe_number(pairs, pair);
        return;
    }
    if (kind == TYPE_POINTER) {
        pair->row.kind = WIRE_TYPE_POINTER;
        pair->row.flags |= WIRE_HAS_POINTERS;
    }
    if (pair->old->digest != pair->new->digest)
        pair->row.flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    else if (kind != pair->new->kind)
        pair->row.flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
    else if (kind == TYPE_ARRAY)
        describe_array(pairs, pair);
    else if (kind == TYPE_STRUCT && !pair->old->incomplete && !pair->new->incomplete)
        pairs_describe_struct(pairs, pair);
    else if (pair->old->is_member_pointer && pair->old->size == pair->new->size)
        pairs_describe_member_pointer(pairs, pair);
    else if (kind == TYPE_UNION)
        pairs_describe_union(pairs, pair);
    else if (pair->old->size != pair->new->size || (kind == TYPE_OPAQUE && pair->old->size > 16))
        pair->row.flags |= pair->old->size != pair->new->size ? WIRE_CHANGED | WIRE_UNCONVERTIBLE
                                                              : WIRE_MAY_HIDE_POINTERS | WIRE_HAS_POINTERS;
}

/* A value that has no conversion leaves zeros behind, and they make an object of only a few classes. */
static void weigh_zeros(struct pair *pair) {
    static const char *const empty_as_zeros[] = {"unique_ptr<", "shared_ptr<", "weak_ptr<",
                                                 "vector<",     "function<",   "optional<"};
    if (!(pair->row.flags & WIRE_ONLY_IF_ZERO) || !pair->new->managed || pair->old->managed)
        return;
    for (size_t i = 0; i < sizeof empty_as_zeros / sizeof *empty_as_zeros; i++)
        if (type_is_named(pair->new, empty_as_zeros[i]))
            return;
    pair->row.flags |= WIRE_UNCONVERTIBLE;
    pair->obstacle = "a value that would need a constructor. Under a new name it would be constructed";
}

static struct pair *get_exactly(struct pairs *pairs, struct type *old, struct type *new) {
    struct pair *pair = map_get(&pairs->by_old, (uintptr_t)old);
    while (pair && pair->new != new)
        pair = pair->sibling;
    if (pair)
        return pair;
    pair = start_pair(pairs, old, new);
    if (++pairs->depth <= TYPE_DEPTH_LIMIT)
        describe(pairs, pair);
    else
        pair->row.flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    pairs->depth--;
    weigh_atomic(pairs, pair);
    weigh_zeros(pair);
    pair->sibling = map_get(&pairs->by_old, (uintptr_t)old);
    map_put(&pairs->by_old, (uintptr_t)old, pair);
    return add_pair(pairs, pair);
}

struct pair *pairs_get(struct pairs *pairs, struct type *old, struct type *new) {
    struct type *live = changes_live(pairs->changes, old);
    if (live != old && (old->incomplete || type_same_layout(live, old)))
        old = live;
    return get_exactly(pairs, old, changes_after(pairs->changes, new));
}

struct pair *pairs_get_erased(struct pairs *pairs, struct type *type) {
    if (!erased_is_lambda(type))
        return pairs_get(pairs, type, type);
    struct pair *pair = get_exactly(pairs, type, type);
    pair->obstacle = "a std::function's lambda, whose captures can't be converted";
    return pair;
}

static bool is_shapeless(const struct type *type) {
    return !type->size || type->kind == TYPE_FUNCTION || type->kind == TYPE_OPAQUE;
}

struct pair *pairs_get_target(struct pairs *pairs, struct type *old, struct type *new) {
    old = changes_live(pairs->changes, old);
    if (is_shapeless(old))
        return pairs->all.items[WIRE_NO_TYPE];
    return pairs_get(pairs, old, is_shapeless(new) ? old : new);
}

void pairs_resolve(struct pairs *pairs) {
    for (; pairs->resolved < pairs->all.count; pairs->resolved++) {
        struct pair *pair = pairs->all.items[pairs->resolved];
        if (pair->row.container.kind)
            pairs_resolve_nodes(pairs, pair);
        if (pair->row.kind != WIRE_TYPE_POINTER)
            continue;
        struct type *new = pair->new->kind == TYPE_POINTER ? pair->new : pair->old;
        pair->target = pair->keeps_target ? pairs_get_erased(pairs, pair->old->target)
                                          : pairs_get_target(pairs, pair->old->target, new->target);
        pair->row.target = pair->target->index;
    }
}

struct pair *pairs_get_raw(struct pairs *pairs, struct type *type, uint64_t size) {
    struct pair *pair = start_pair(pairs, type, type);
    pair->row.old.size = pair->row.new.size = size;
    pair->row.flags |= WIRE_MAY_HIDE_POINTERS | WIRE_HAS_POINTERS;
    return add_pair(pairs, pair);
}

struct pair *pairs_get_blank(struct pairs *pairs, struct type *type) {
    struct pair *pair = map_get(&pairs->blanks, (uintptr_t)type);
    if (pair)
        return pair;
    pair = start_pair(pairs, type, type);
    if (type->kind == TYPE_ARRAY) {
        const struct pair *element = pairs_get_blank(pairs, type->target);
        pair->row.kind = WIRE_TYPE_ARRAY;
        pair->row.target = element->index;
        pair->row.old.count = pair->row.new.count = type->count;
        pair->row.flags |= element->row.flags & WIRE_DEFAULTS;
    } else if (type->kind == TYPE_STRUCT) {
        pairs_describe_blank_struct(pairs, pair);
    }
    map_put(&pairs->blanks, (uintptr_t)type, pair);
    return add_pair(pairs, pair);
}
