#include "patch/data/struct_conversion.h"

#include "base/memory.h"
#include "patch/data/class_conversion.h"
#include "patch/data/containers/containers.h"
#include "patch/data/member_helpers.h"
#include "patch/data/member_matching.h"
#include "patch/data/pointer_hints.h"

#include <assert.h>
#include <string.h>

static uint32_t add_name(struct conversions *conversions, const char *name) {
    uint32_t offset = (uint32_t)conversions->names.size;
    buffer_append(&conversions->names, name, strlen(name) + 1);
    return offset;
}

static const struct conversion *conversion_of_field(const struct conversions *conversions,
                                                    const struct wire_field *field) {
    return conversions->all.items[field->type];
}

static struct wire_field added_field(struct conversions *conversions, const struct member *member) {
    return (struct wire_field){.state = WIRE_FIELD_ADDED,
                               .type = conversions_get_added(conversions, member->type)->index,
                               .new_offset = member->offset,
                               .new_shift = (uint8_t)member->bit_offset,
                               .new_bits = (uint8_t)member->bit_size};
}

/* g++ doesn't describe a class whose vtable is in a library, such as std::ofstream. Such a member is copied as the raw
 * bytes up to the next one. */
static const struct conversion *convert_member(struct conversions *conversions, const struct flat_member *old,
                                               const struct flat_member *new) {
    struct type *type = old->member.type;
    uint64_t room = old->room < new->room ? old->room : new->room;
    if (room && type->kind == TYPE_STRUCT && !old->member.is_base &&
        changes_live(conversions->changes, type)->incomplete && string_equal(type->name, new->member.type->name))
        return conversions_get_raw(conversions, type, room);
    return conversions_get(conversions, type, new->member.type);
}

static struct wire_field old_field(struct conversions *conversions, const struct conversion *conversion,
                                   const struct matching *matching, size_t index) {
    bool kept = matching->successor[index] != MATCH_NONE;
    const struct flat_member *successor = kept ? &matching->new[matching->successor[index]] : &matching->old[index];
    const struct member *old = &matching->old[index].member, *new = &successor->member;
    return (struct wire_field){
        .state = kept ? WIRE_FIELD_KEPT : WIRE_FIELD_REMOVED,
        .type = convert_member(conversions, &matching->old[index], successor)->index,
        .name = add_name(conversions, matching->old_names[index]),
        .hints = old->type->kind == TYPE_POINTER ? (uint8_t)pointer_hints(old->name, conversion->old) : 0,
        .old_offset = old->offset,
        .old_shift = (uint8_t)old->bit_offset,
        .old_bits = (uint8_t)old->bit_size,
        .new_offset = new->offset,
        .new_shift = (uint8_t) new->bit_offset,
        .new_bits = (uint8_t) new->bit_size};
}

/* Finds runs of fields that only need copying and stay next to each other, which the runtime copies at once. */
static void find_runs(const struct conversions *conversions, struct wire_field *fields, size_t count) {
    struct wire_field *run = NULL;
    for (struct wire_field *field = fields; field < fields + count; field++) {
        const struct wire_type *part = &conversion_of_field(conversions, field)->wire;
        if (field->state != WIRE_FIELD_KEPT || part->flags & (WIRE_CHANGED | WIRE_HAS_POINTERS) || field->old_bits ||
            field->new_bits || !part->old.size || field->hints & WIRE_HINT_BASE) {
            run = NULL;
            continue;
        }
        if (!run || run->old_offset + run->run_size != field->old_offset ||
            run->new_offset + run->run_size != field->new_offset)
            run = field;
        run->run_size += part->old.size;
        run->run_count++;
    }
}

/* Whether the runtime's fast path can convert the struct: see WIRE_SIMPLE. */
static bool is_simple(const struct conversions *conversions, const struct conversion *conversion) {
    const struct wire_field *field = conversions->fields.items + conversion->wire.first;
    for (uint32_t i = 0; i < conversion->wire.count; i += field[i].run_count ? field[i].run_count : 1) {
        const struct conversion *part = conversion_of_field(conversions, &field[i]);
        bool is_word = part->wire.kind == WIRE_TYPE_NUMBER && part->wire.flags & WIRE_MAY_HIDE_POINTERS &&
                       !field[i].old_bits && !field[i].new_bits;
        if (field[i].helper)
            return false;
        if (field[i].state == WIRE_FIELD_KEPT && !field[i].run_size &&
            (conversion_is_changed(part) || !(part->wire.kind == WIRE_TYPE_POINTER || is_word)))
            return false;
    }
    return !(conversion->wire.flags &
             (WIRE_DEFAULTS | WIRE_PARTLY_KNOWN | WIRE_DROPS_VPTRS | WIRE_UNCONVERTIBLE | WIRE_ONLY_IF_ZERO));
}

void struct_conversion_set_fields(struct conversions *conversions, struct conversion *conversion,
                                  struct wire_field_list *fields) {
    conversion->wire.kind = WIRE_TYPE_STRUCT;
    conversion->wire.first = (uint32_t)conversions->fields.count;
    conversion->wire.count = (uint32_t)fields->count;
    for (uint32_t i = 0; i < conversion->wire.count; i++) {
        const struct wire_field *field = fields->items + i;
        assert(field->type < conversions->all.count);
        if (field->state != WIRE_FIELD_REMOVED)
            conversion->wire.flags |= conversion_of_field(conversions, field)->wire.flags & WIRE_DEFAULTS;
    }
    list_append(&conversions->fields, fields->items, fields->count);
    list_clear(fields);
}

void struct_conversion_describe_added(struct conversions *conversions, struct conversion *conversion) {
    struct wire_field_list fields = {0};
    for (size_t i = 0; i < conversion->new->member_count; i++) {
        struct wire_field field = added_field(conversions, &conversion->new->members[i]);
        if (!conversion->new->members[i].is_virtual &&
            conversion_of_field(conversions, &field)->wire.flags &WIRE_DEFAULTS)
            list_push(&fields, field);
    }
    struct_conversion_set_fields(conversions, conversion, &fields);
}

static bool has_moved(const struct wire_field *field) {
    return field->old_offset != field->new_offset || field->old_shift != field->new_shift ||
           field->old_bits != field->new_bits;
}

/* Gives a struct the flags that follow from one of its fields. */
static void inherit_flags(struct conversions *conversions, struct conversion *conversion, struct wire_field *field) {
    struct conversion *part = conversions->all.items[field->type];
    field->has_pointers = part->wire.flags & WIRE_HAS_POINTERS && !field->old_bits;
    conversion->wire.flags |= part->wire.flags & WIRE_HAS_POINTERS;
    if (field->state != WIRE_FIELD_KEPT || has_moved(field) || conversion_is_changed(part))
        conversion->wire.flags |= WIRE_CHANGED;
    if (field->state == WIRE_FIELD_KEPT && conversion_is_changed(part) && !conversion->changed_part)
        conversion->changed_part = part;
    if (field->state == WIRE_FIELD_KEPT)
        conversion->wire.flags |= part->wire.flags & WIRE_DESTROYS;
}

void struct_conversion_keep_field(struct conversions *conversions, struct conversion *conversion,
                                  struct wire_field field, struct wire_field_list *fields) {
    inherit_flags(conversions, conversion, &field);
    list_push(fields, field);
}

/* `field` is the struct's last, and `index` is its place in the table of fields. */
static void check_flexible_member(const struct conversions *conversions, struct conversion *conversion,
                                  const struct wire_field *field, uint32_t index) {
    const struct conversion *part = conversion_of_field(conversions, field);
    bool is_array = part->wire.kind == WIRE_TYPE_ARRAY;
    if (is_array && !part->wire.old.count && part->target->wire.old.size) {
        conversion->wire.flags |= WIRE_FLEXIBLE;
        conversion->wire.target = index;
        if (field->state == WIRE_FIELD_KEPT &&
            (part->wire.new.count || field->new_offset + conversion->new->alignment <= conversion->new->size))
            conversion->wire.flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    } else if (part->old->kind == TYPE_ARRAY && !part->old->count) {
        conversion->wire.flags |= conversion_is_changed(part) ? WIRE_UNCONVERTIBLE : 0;
    } else if (is_array ? part->wire.old.count == 1 : part->wire.flags & (WIRE_FLEXIBLE | WIRE_OPEN_ENDED)) {
        conversion->wire.flags |= WIRE_OPEN_ENDED;
    }
}

/* An empty class takes no room, and a new base that is flattened has its members stand for it. */
static bool needs_no_field(const struct matching *matching, size_t index, bool is_old) {
    const struct flat_member *part = is_old ? &matching->old[index] : &matching->new[index];
    const struct type *type = part->member.type;
    if (!is_old && (part->is_flattened_base || matching->predecessor[index] != MATCH_NONE))
        return true;
    if (is_old && matching->successor[index] != MATCH_NONE)
        return is_empty_class(type) && is_empty_class(matching->new[matching->successor[index]].member.type);
    return is_empty_class(type) && (part->member.is_base || !needs_constructor(type));
}

void struct_conversion_describe(struct conversions *conversions, struct conversion *conversion) {
    if (containers_describe(conversions, conversion))
        return;
    struct matching matching;
    matching_init(&matching, conversions->changes, conversion->old, conversion->new);
    struct wire_field_list fields = {0};
    bool any_kept = !matching.old_count;
    size_t old_count = 0;
    for (size_t i = 0; i < matching.old_count + matching.new_count; i++) {
        bool is_old = i < matching.old_count;
        size_t index = is_old ? i : i - matching.old_count;
        if (needs_no_field(&matching, index, is_old))
            continue;
        const struct flat_member *part = is_old ? &matching.old[index] : &matching.new[index];
        old_count += is_old;
        struct wire_field field =
            is_old ? old_field(conversions, conversion, &matching, i) : added_field(conversions, &part->member);
        any_kept |= field.state == WIRE_FIELD_KEPT;
        inherit_flags(conversions, conversion, &field);
        class_conversion_check_member(conversions, conversion, part, &field);
        list_push(&fields, field);
    }
    struct wire_field *all = fields.items;
    find_runs(conversions, all, fields.count);
    if (old_count)
        check_flexible_member(conversions, conversion, &all[old_count - 1],
                              (uint32_t)(conversions->fields.count + old_count - 1));
    struct_conversion_set_fields(conversions, conversion, &fields);
    bool flattens_bases = matching.flattens_bases;
    matching_deinit(&matching);

    if (conversion->old->size != conversion->new->size || conversion->new->alignment > conversion->old->alignment)
        conversion->wire.flags |= WIRE_CHANGED;
    if (!any_kept && old_count && conversion->wire.old.id != conversion->wire.new.id)
        conversion->wire.flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
    /* No recompiled unit defines the struct, so its new layout is unknown. */
    if (conversion_is_changed(conversion) && conversion->old == conversion->new)
        conversion->wire.flags |= WIRE_UNCONVERTIBLE;
    class_conversion_check(conversions, conversion, flattens_bases);
    containers_check(conversions, conversion);
    if (conversion->wire.kind == WIRE_TYPE_STRUCT && is_simple(conversions, conversion))
        conversion->wire.flags |= WIRE_SIMPLE;
}

/* ---- Unions ---- */

static bool members_stay(struct conversions *conversions, struct type *old, struct type *new, uint64_t room);

/* Whether the old bytes are right for the new type as they are, given that all from the offset `room` on is zeroed. */
static bool stays(struct conversions *conversions, struct type *old, struct type *new, uint64_t room) {
    if (!conversion_is_changed(conversions_get(conversions, old, new)))
        return true;
    if (old == new || old->kind != new->kind)
        return false;
    if (old->kind == TYPE_ARRAY)
        return !conversion_is_changed(conversions_get(conversions, old->target, new->target)) &&
               (new->count < old->count || old->size >= room);
    return (old->kind == TYPE_STRUCT || old->kind == TYPE_UNION) && members_stay(conversions, old, new, room);
}

static bool members_stay(struct conversions *conversions, struct type *old, struct type *new, uint64_t room) {
    struct matching matching;
    matching_init(&matching, conversions->changes, old, new);
    bool good = !old->cpp.is_nontrivial && !new->cpp.is_nontrivial;
    for (size_t i = 0; good && i < matching.new_count; i++) {
        const struct member *to = &matching.new[i].member;
        const struct member *from =
            matching.predecessor[i] == MATCH_NONE ? NULL : &matching.old[matching.predecessor[i]].member;
        if (!from)
            good = new->kind == TYPE_UNION || to->offset >= room;
        else
            good = from->offset == to->offset && from->bit_offset == to->bit_offset && from->bit_size == to->bit_size &&
                   stays(conversions, from->type, to->type, room - from->offset);
    }
    matching_deinit(&matching);
    return good;
}

/* Nothing says which member is in use, so a union can change only in ways that leave all members' bytes in place. */
void struct_conversion_describe_union(struct conversions *conversions, struct conversion *conversion) {
    conversion->wire.kind = WIRE_TYPE_UNION;
    if (conversion->old->size >= 8)
        conversion->wire.flags |= WIRE_HAS_POINTERS | WIRE_MAY_HIDE_POINTERS;
    if (changes_is_library(conversions->changes, conversion->old) &&
        !type_member(conversion->old, "__data")) /* std::aligned_storage */
        conversion->wire.flags |= WIRE_NO_STORAGE;
    for (size_t i = 0; i < conversion->old->member_count && !conversion->changed_part; i++) {
        const struct member *old = &conversion->old->members[i], *new = type_member(conversion->new, old->name);
        struct conversion *part = new && old->name ? conversions_get(conversions, old->type, new->type) : NULL;
        conversion->changed_part = part && conversion_is_changed(part) ? part : NULL;
    }
    if (!conversion->changed_part && type_same_layout(conversion->old, conversion->new))
        return;
    if (!members_stay(conversions, conversion->old, conversion->new, conversion->old->size))
        conversion->wire.flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
}
