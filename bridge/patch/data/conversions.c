/* Numbers, pointers and arrays are described here, and structs and unions in struct_conversion.c. The runtime needs a
 * type's members and elements to come before the type in the table, so a conversion is added only when it is
 * complete. */
#include "patch/data/conversions.h"

#include "base/memory.h"
#include "patch/data/class_conversion.h"
#include "patch/data/containers/containers.h"
#include "patch/data/member_matching.h"
#include "patch/data/struct_conversion.h"

#include <assert.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static struct conversion *start_conversion(struct conversions *conversions, struct type *old, struct type *new) {
    struct conversion *conversion = memory_alloc(sizeof *conversion);
    conversion->old = old;
    conversion->new = new;
    conversion->wire = (struct wire_type){.old = {.size = old->size, .id = changes_identify(conversions->changes, old)},
                                          .new = {.size = new->size, .id = changes_identify(conversions->changes, new)},
                                          .alignment = (uint32_t) new->alignment};
    if (map_get(&conversions->hooks.defaults, conversion->wire.new.id))
        conversion->wire.flags |= WIRE_DEFAULTS;
    return conversion;
}

static struct conversion *add_conversion(struct conversions *conversions, struct conversion *conversion) {
    assert(conversions->all.count || conversion->old->kind == TYPE_VOID);
    if (conversion->wire.old.size != conversion->wire.new.size)
        conversion->wire.flags |= WIRE_CHANGED;
    conversion->index = (uint32_t)conversions->all.count;
    list_push(&conversions->all, conversion);
    return conversion;
}

void conversions_init(struct conversions *conversions, struct changes *changes) {
    *conversions = (struct conversions){.changes = changes};
    struct type *nothing = types_read(&changes->fresh.types, NULL);
    add_conversion(conversions, start_conversion(conversions, nothing, nothing));
    buffer_append(&conversions->names, "", 1);
    hooks_init(&conversions->hooks, changes);
    /* hooks_init() has read the definitions of all units, which this needs. */
    managers_find(changes, &conversions->managers);
}

void conversions_deinit(struct conversions *conversions) {
    list_deinit(&conversions->all, free);
    list_deinit(&conversions->managers, free);
    list_clear(&conversions->fields);
    list_clear(&conversions->values);
    buffer_deinit(&conversions->names);
    hooks_deinit(&conversions->hooks);
    map_clear(&conversions->by_old);
    map_clear(&conversions->added);
}

void conversion_forbid(struct conversion *conversion, const char *obstacle) {
    conversion->wire.flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    conversion->obstacle = obstacle;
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

/* Whether the enumerators are single bits and combinations of those. */
static bool is_flag_set(const struct type *type) {
    uint64_t single = 0, all = 0;
    for (size_t i = 0; i < type->enumerator_count; i++) {
        uint64_t value = (uint64_t)type->enumerators[i].value;
        all |= value;
        single |= value & (value - 1) ? 0 : value;
    }
    return all == single;
}

/* Lists what each value of an enum becomes. If a value has two names, the runtime takes the first row, so the names
 * that are kept come first. */
static void add_values(struct conversions *conversions, struct conversion *conversion) {
    struct matching matching;
    matching_init(&matching, conversions->changes, conversion->old, conversion->new);
    conversion->wire.first = (uint32_t)conversions->values.count;
    for (uint64_t removed = 0; removed <= 1; removed++) {
        for (size_t i = 0; i < matching.old_count; i++) {
            if ((matching.successor[i] == MATCH_NONE) != removed)
                continue;
            struct wire_value value = {conversion->old->enumerators[i].value,
                                       removed ? 0 : conversion->new->enumerators[matching.successor[i]].value,
                                       removed};
            list_push(&conversions->values, value);
            conversion->wire.count++;
        }
    }
    conversion->wire.flags |= WIRE_CHANGED | (is_flag_set(conversion->old) ? WIRE_FLAG_SET : 0);
    matching_deinit(&matching);
}

static bool is_character(const struct type *type) {
    return string_equal(type->name, "char") || string_equal(type->name, "wchar_t") || type->encoding == DW_ATE_UTF;
}

static void describe_number(struct conversions *conversions, struct conversion *conversion) {
    struct wire_type *wire = &conversion->wire;
    const struct type *old = conversion->old, *new = conversion->new;
    wire->kind = WIRE_TYPE_NUMBER;
    wire->flags |= is_character(old) ? WIRE_CHARACTER : 0;
    wire->old.number = format_of(old);
    wire->new.number = format_of(new);
    if (!wire->old.number || !wire->new.number) {
        if (!type_same_layout(old, new))
            wire->flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
    } else if (old->kind == TYPE_ENUM && new->kind == TYPE_ENUM && !type_same_layout(old, new)) {
        add_values(conversions, conversion);
    } else if (old->size != new->size || (wire->old.number != wire->new.number &&
                                          !(is_integer(wire->old.number) && is_integer(wire->new.number)))) {
        wire->flags |= WIRE_CHANGED;
    } else if (is_integer(wire->old.number) && old->size == 8) {
        wire->flags |= WIRE_MAY_HIDE_POINTERS | WIRE_HAS_POINTERS;
    } else if (is_integer(wire->old.number) && old->size == 1 && !old->enumerator_count) {
        wire->flags |= WIRE_BYTE;
    }
}

/* ---- Arrays, and all types ---- */

static bool is_padded_if_atomic(const struct type *type) {
    return type->size < 16 && type->size & (type->size - 1);
}

/* clang pads a small _Atomic struct to a power of two. No debug info tells the padded size, and a generation's doesn't
 * even tell which uses of the struct are atomic. So neither such a struct nor an array of it can get a new layout. */
static void check_atomic(struct conversions *conversions, struct conversion *conversion) {
    const struct conversion *value = conversion->wire.kind == WIRE_TYPE_ARRAY ? conversion->target : conversion;
    if ((value == conversion && !conversion_is_changed(conversion)) ||
        !(is_padded_if_atomic(value->old) || is_padded_if_atomic(value->new)))
        return;
    struct catalogs *catalogs = &conversions->changes->layouts->catalogs;
    for (size_t i = 0; i < catalogs->atomics.count; i++) {
        if (changes_identify(conversions->changes, types_read(&catalogs->types, catalogs->atomics.items[i])) !=
            value->wire.old.id)
            continue;
        conversion->wire.flags =
            (conversion->wire.flags | WIRE_HAS_POINTERS | WIRE_UNCONVERTIBLE) & ~(uint32_t)WIRE_SIMPLE;
        conversion->obstacle = "a struct that is used as _Atomic, which clang pads unless its size is a power of two";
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

/* An array of bytes that grows in step with a struct is probably storage for it, as for a saved copy or for placement
 * new. If only the struct's arrays change, it is more likely that one macro sizes both. */
static void check_storage_for_struct(struct conversions *conversions, struct conversion *conversion) {
    for (size_t i = 0; i < conversions->changes->changed.count; i++) {
        const struct change *change = conversions->changes->changed.items[i];
        const struct type *old = change->old, *new = change->new;
        if (old->kind != TYPE_STRUCT || !old->size || change->entry->in_library || conversion->old->size % old->size ||
            conversion->old->size / old->size * new->size != conversion->new->size || differ_only_in_bounds(old, new))
            continue;
        conversion->wire.flags |= WIRE_ONLY_IF_ZERO;
        conversion->storage_for = old;
    }
}

static void describe_array(struct conversions *conversions, struct conversion *conversion) {
    struct wire_type *wire = &conversion->wire;
    struct conversion *element = conversion->target =
        conversions_get(conversions, conversion->old->target, conversion->new->target);
    wire->kind = WIRE_TYPE_ARRAY;
    wire->target = element->index;
    wire->old.count = conversion->old->count;
    wire->new.count = conversion->new->count;
    wire->old.size = wire->old.count * element->wire.old.size;
    wire->new.size = wire->new.count * element->wire.new.size;
    wire->flags |= element->wire.flags & (WIRE_CHANGED | WIRE_HAS_POINTERS | WIRE_DEFAULTS | WIRE_DESTROYS);
    if (!wire->old.count)
        wire->flags |= WIRE_FLEXIBLE;
    if (wire->old.count == wire->new.count && conversion_is_changed(element))
        conversion->changed_part = element;
    if (wire->old.count != wire->new.count) {
        wire->flags |= WIRE_CHANGED;
        if (element->new->cpp.is_nontrivial || (element->new->cpp.has_constructor && wire->new.count > wire->old.count))
            wire->flags |= WIRE_UNCONVERTIBLE;
        if (element->wire.flags & WIRE_BYTE)
            check_storage_for_struct(conversions, conversion);
    }
    if (element->wire.flags & WIRE_BYTE && string_equal(element->new->name, "char"))
        wire->flags |= WIRE_TEXT;
    if (element->wire.flags & (WIRE_BYTE | WIRE_MAY_HIDE_POINTERS) && wire->old.size >= 8)
        wire->flags |= WIRE_HAS_POINTERS | (conversion_is_changed(conversion) ? 0 : WIRE_MAY_HIDE_POINTERS);
}

static void describe(struct conversions *conversions, struct conversion *conversion) {
    enum type_kind kind = conversion->old->kind;
    if (type_is_number(conversion->old)) {
        describe_number(conversions, conversion);
        return;
    }
    if (kind == TYPE_POINTER) {
        conversion->wire.kind = WIRE_TYPE_POINTER;
        conversion->wire.flags |= WIRE_HAS_POINTERS;
    }
    if (conversion->old->digest != conversion->new->digest)
        conversion->wire.flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    else if (kind != conversion->new->kind)
        conversion->wire.flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
    else if (kind == TYPE_ARRAY)
        describe_array(conversions, conversion);
    else if (kind == TYPE_STRUCT && !conversion->old->incomplete && !conversion->new->incomplete)
        struct_conversion_describe(conversions, conversion);
    else if (conversion->old->cpp.is_member_pointer && conversion->old->size == conversion->new->size)
        class_conversion_describe_member_pointer(conversions, conversion);
    else if (kind == TYPE_UNION)
        struct_conversion_describe_union(conversions, conversion);
    else if (conversion->old->size != conversion->new->size || (kind == TYPE_OPAQUE && conversion->old->size > 16))
        conversion->wire.flags |= conversion->old->size != conversion->new->size
                                      ? WIRE_CHANGED | WIRE_UNCONVERTIBLE
                                      : WIRE_MAY_HIDE_POINTERS | WIRE_HAS_POINTERS;
}

/* A value that has no conversion leaves zeros behind, which are a valid object for only a few classes. */
static void check_zeros_make_object(struct conversion *conversion) {
    if (conversion->wire.flags & WIRE_ONLY_IF_ZERO && conversion->new->cpp.is_nontrivial &&
        !conversion->old->cpp.is_nontrivial && !container_class_of(conversion->new)->zeros_are_empty)
        conversion_forbid(conversion,
                          "a value that would need a constructor. Under a new name it would be constructed");
}

static struct conversion *get_exactly(struct conversions *conversions, struct type *old, struct type *new) {
    struct conversion *conversion = map_get(&conversions->by_old, (uintptr_t)old);
    while (conversion && conversion->new != new)
        conversion = conversion->sibling;
    if (conversion)
        return conversion;
    conversion = start_conversion(conversions, old, new);
    if (++conversions->depth <= TYPE_DEPTH_LIMIT)
        describe(conversions, conversion);
    else
        conversion->wire.flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    conversions->depth--;
    check_atomic(conversions, conversion);
    check_zeros_make_object(conversion);
    conversion->sibling = map_get(&conversions->by_old, (uintptr_t)old);
    map_put(&conversions->by_old, (uintptr_t)old, conversion);
    return add_conversion(conversions, conversion);
}

struct conversion *conversions_get(struct conversions *conversions, struct type *old, struct type *new) {
    struct type *live = changes_live(conversions->changes, old);
    if (live != old && (old->incomplete || type_same_layout(live, old)))
        old = live;
    return get_exactly(conversions, old, changes_after(conversions->changes, new));
}

struct conversion *conversions_get_managed(struct conversions *conversions, struct type *type) {
    if (!is_lambda_type(type))
        return conversions_get(conversions, type, type);
    struct conversion *conversion = get_exactly(conversions, type, type);
    conversion->obstacle = "a std::function's lambda, whose captures can't be converted";
    return conversion;
}

static bool has_no_layout(const struct type *type) {
    return !type->size || type->kind == TYPE_FUNCTION || type->kind == TYPE_OPAQUE;
}

struct conversion *conversions_get_target(struct conversions *conversions, struct type *old, struct type *new) {
    old = changes_live(conversions->changes, old);
    if (has_no_layout(old))
        return conversions->all.items[WIRE_NO_TYPE];
    return conversions_get(conversions, old, has_no_layout(new) ? old : new);
}

void conversions_resolve(struct conversions *conversions) {
    for (; conversions->resolved < conversions->all.count; conversions->resolved++) {
        struct conversion *conversion = conversions->all.items[conversions->resolved];
        if (conversion->wire.container.kind)
            containers_resolve_nodes(conversions, conversion);
        if (conversion->wire.kind != WIRE_TYPE_POINTER)
            continue;
        struct type *new = conversion->new->kind == TYPE_POINTER ? conversion->new : conversion->old;
        conversion->target = conversion->keeps_target
                                 ? conversions_get_managed(conversions, conversion->old->target)
                                 : conversions_get_target(conversions, conversion->old->target, new->target);
        conversion->wire.target = conversion->target->index;
    }
}

struct conversion *conversions_get_raw(struct conversions *conversions, struct type *type, uint64_t size) {
    struct conversion *conversion = start_conversion(conversions, type, type);
    conversion->wire.old.size = conversion->wire.new.size = size;
    conversion->wire.flags |= WIRE_MAY_HIDE_POINTERS | WIRE_HAS_POINTERS;
    return add_conversion(conversions, conversion);
}

struct conversion *conversions_get_added(struct conversions *conversions, struct type *type) {
    struct conversion *conversion = map_get(&conversions->added, (uintptr_t)type);
    if (conversion)
        return conversion;
    conversion = start_conversion(conversions, type, type);
    if (type->kind == TYPE_ARRAY) {
        const struct conversion *element = conversions_get_added(conversions, type->target);
        conversion->wire.kind = WIRE_TYPE_ARRAY;
        conversion->wire.target = element->index;
        conversion->wire.old.count = conversion->wire.new.count = type->count;
        conversion->wire.flags |= element->wire.flags & WIRE_DEFAULTS;
    } else if (type->kind == TYPE_STRUCT) {
        struct_conversion_describe_added(conversions, conversion);
    }
    map_put(&conversions->added, (uintptr_t)type, conversion);
    return add_conversion(conversions, conversion);
}
