/* The rows for structs and unions. */
#include "patch/data/pairs.h"

#include "base/memory.h"
#include "patch/data/matching.h"
#include "patch/data/member_helpers.h"

#include <string.h>

static uint32_t add_name(struct pairs *pairs, const char *name) {
    uint32_t offset = (uint32_t)pairs->names.size;
    buffer_append(&pairs->names, name, strlen(name) + 1);
    return offset;
}

static const struct pair *part_of(const struct pairs *pairs, const struct wire_field *field) {
    return pairs->all.items[field->type];
}

static struct wire_field added_field(struct pairs *pairs, const struct member *member) {
    return (struct wire_field){.state = WIRE_FIELD_ADDED,
                               .type = pairs_get_blank(pairs, member->type)->index,
                               .new_offset = member->offset,
                               .new_shift = (uint8_t)member->bit_offset,
                               .new_bits = (uint8_t)member->bit_size};
}

/* g++ doesn't describe a class whose vtable is in a library, such as std::ofstream. It fits before the next member. */
static const struct pair *pair_parts(struct pairs *pairs, const struct part *old, const struct part *new) {
    struct type *type = old->member.type;
    uint64_t room = old->room < new->room ? old->room : new->room;
    if (room && type->kind == TYPE_STRUCT && !old->member.is_base && changes_live(pairs->changes, type)->incomplete &&
        string_equal(type->name, new->member.type->name))
        return pairs_get_raw(pairs, type, room);
    return pairs_get(pairs, type, new->member.type);
}

static struct wire_field old_field(struct pairs *pairs, const struct pair *pair, const struct matching *matching,
                                   size_t index) {
    bool kept = matching->successor[index] != MATCH_NONE;
    const struct part *successor = kept ? &matching->new[matching->successor[index]] : &matching->old[index];
    const struct member *old = &matching->old[index].member, *new = &successor->member;
    return (struct wire_field){.state = kept ? WIRE_FIELD_KEPT : WIRE_FIELD_REMOVED,
                               .type = pair_parts(pairs, &matching->old[index], successor)->index,
                               .name = add_name(pairs, matching->old_names[index]),
                               .hints =
                                   old->type->kind == TYPE_POINTER ? (uint8_t)pairs_hints(old->name, pair->old) : 0,
                               .old_offset = old->offset,
                               .old_shift = (uint8_t)old->bit_offset,
                               .old_bits = (uint8_t)old->bit_size,
                               .new_offset = new->offset,
                               .new_shift = (uint8_t) new->bit_offset,
                               .new_bits = (uint8_t) new->bit_size};
}

/* Neighbours that only need copying, and are still neighbours, are copied at once. */
static void find_runs(const struct pairs *pairs, struct wire_field *fields, size_t count) {
    struct wire_field *run = NULL;
    for (struct wire_field *field = fields; field < fields + count; field++) {
        const struct wire_type *part = &part_of(pairs, field)->row;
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

static bool is_simple(const struct pairs *pairs, const struct pair *pair) {
    const struct wire_field *field = pairs->fields.items + pair->row.first;
    for (uint32_t i = 0; i < pair->row.count; i += field[i].run_count ? field[i].run_count : 1) {
        const struct pair *part = part_of(pairs, &field[i]);
        bool is_word = part->row.kind == WIRE_TYPE_NUMBER && part->row.flags & WIRE_MAY_HIDE_POINTERS &&
                       !field[i].old_bits && !field[i].new_bits;
        if (field[i].helper)
            return false;
        if (field[i].state == WIRE_FIELD_KEPT && !field[i].run_size &&
            (pair_is_changed(part) || !(part->row.kind == WIRE_TYPE_POINTER || is_word)))
            return false;
    }
    return !(pair->row.flags &
             (WIRE_DEFAULTS | WIRE_PARTLY_KNOWN | WIRE_DROPS_VPTRS | WIRE_UNCONVERTIBLE | WIRE_ONLY_IF_ZERO));
}

void pairs_store_fields(struct pairs *pairs, struct pair *pair, struct wire_field_list *fields) {
    pair->row.kind = WIRE_TYPE_STRUCT;
    pair->row.first = (uint32_t)pairs->fields.count;
    pair->row.count = (uint32_t)fields->count;
    for (uint32_t i = 0; i < pair->row.count; i++) {
        const struct wire_field *field = fields->items + i;
        if (field->state != WIRE_FIELD_REMOVED)
            pair->row.flags |= part_of(pairs, field)->row.flags & WIRE_DEFAULTS;
    }
    list_append(&pairs->fields, fields->items, fields->count);
    list_clear(fields);
}

void pairs_describe_blank_struct(struct pairs *pairs, struct pair *pair) {
    struct wire_field_list fields = {0};
    for (size_t i = 0; i < pair->new->member_count; i++) {
        struct wire_field field = added_field(pairs, &pair->new->members[i]);
        if (!pair->new->members[i].is_virtual && part_of(pairs, &field)->row.flags &WIRE_DEFAULTS)
            list_push(&fields, field);
    }
    pairs_store_fields(pairs, pair, &fields);
}

static bool has_moved(const struct wire_field *field) {
    return field->old_offset != field->new_offset || field->old_shift != field->new_shift ||
           field->old_bits != field->new_bits;
}

static void weigh_field(struct pairs *pairs, struct pair *pair, struct wire_field *field) {
    struct pair *part = pairs->all.items[field->type];
    field->has_pointers = part->row.flags & WIRE_HAS_POINTERS && !field->old_bits;
    pair->row.flags |= part->row.flags & WIRE_HAS_POINTERS;
    if (field->state != WIRE_FIELD_KEPT || has_moved(field) || pair_is_changed(part))
        pair->row.flags |= WIRE_CHANGED;
    if (field->state == WIRE_FIELD_KEPT && pair_is_changed(part) && !pair->culprit)
        pair->culprit = part;
    if (field->state == WIRE_FIELD_KEPT)
        pair->row.flags |= part->row.flags & WIRE_DESTROYS;
}

void pairs_keep_field(struct pairs *pairs, struct pair *pair, struct wire_field field, struct wire_field_list *fields) {
    weigh_field(pairs, pair, &field);
    list_push(fields, field);
}

static void weigh_last_field(const struct pairs *pairs, struct pair *pair, const struct wire_field *field,
                             uint32_t index) {
    const struct pair *part = part_of(pairs, field);
    bool is_array = part->row.kind == WIRE_TYPE_ARRAY;
    if (is_array && !part->row.old.count && part->target->row.old.size) {
        pair->row.flags |= WIRE_FLEXIBLE;
        pair->row.target = index;
        if (field->state == WIRE_FIELD_KEPT &&
            (part->row.new.count || field->new_offset + pair->new->alignment <= pair->new->size))
            pair->row.flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    } else if (part->old->kind == TYPE_ARRAY && !part->old->count) {
        pair->row.flags |= pair_is_changed(part) ? WIRE_UNCONVERTIBLE : 0;
    } else if (is_array ? part->row.old.count == 1 : part->row.flags & (WIRE_FLEXIBLE | WIRE_OPEN_ENDED)) {
        pair->row.flags |= WIRE_OPEN_ENDED;
    }
}

/* An empty class takes no room, and a new base that is opened up has its members stand for it. */
static bool needs_no_field(const struct matching *matching, size_t index, bool is_old) {
    const struct part *part = is_old ? &matching->old[index] : &matching->new[index];
    const struct type *type = part->member.type;
    if (!is_old && (part->is_outline || matching->predecessor[index] != MATCH_NONE))
        return true;
    if (is_old && matching->successor[index] != MATCH_NONE)
        return part_is_empty_class(type) && part_is_empty_class(matching->new[matching->successor[index]].member.type);
    return part_is_empty_class(type) && (part->member.is_base || !needs_constructor(type));
}

void pairs_describe_struct(struct pairs *pairs, struct pair *pair) {
    if (pairs_describe_wrapper(pairs, pair))
        return;
    struct matching matching;
    matching_init(&matching, pairs->changes, pair->old, pair->new);
    struct wire_field_list fields = {0};
    bool any_kept = !matching.old_count;
    size_t old_count = 0;
    for (size_t i = 0; i < matching.old_count + matching.new_count; i++) {
        bool is_old = i < matching.old_count;
        size_t index = is_old ? i : i - matching.old_count;
        if (needs_no_field(&matching, index, is_old))
            continue;
        const struct part *part = is_old ? &matching.old[index] : &matching.new[index];
        old_count += is_old;
        struct wire_field field = is_old ? old_field(pairs, pair, &matching, i) : added_field(pairs, &part->member);
        any_kept |= field.state == WIRE_FIELD_KEPT;
        weigh_field(pairs, pair, &field);
        pairs_weigh_member(pairs, pair, part, &field);
        list_push(&fields, field);
    }
    struct wire_field *all = fields.items;
    find_runs(pairs, all, fields.count);
    if (old_count)
        weigh_last_field(pairs, pair, &all[old_count - 1], (uint32_t)(pairs->fields.count + old_count - 1));
    pairs_store_fields(pairs, pair, &fields);
    bool is_regrouped = matching.is_regrouped;
    matching_deinit(&matching);

    if (pair->old->size != pair->new->size || pair->new->alignment > pair->old->alignment)
        pair->row.flags |= WIRE_CHANGED;
    if (!any_kept && old_count && pair->row.old.id != pair->row.new.id)
        pair->row.flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
    /* If the edit has no new layout for it, no recompiled unit defines it. */
    if (pair_is_changed(pair) && pair->old == pair->new)
        pair->row.flags |= WIRE_UNCONVERTIBLE;
    pairs_weigh_class(pairs, pair, is_regrouped);
    pairs_weigh_container(pairs, pair);
    if (pair->row.kind == WIRE_TYPE_STRUCT && is_simple(pairs, pair))
        pair->row.flags |= WIRE_SIMPLE;
}

/* ---- Unions ---- */

static bool members_stay(struct pairs *pairs, struct type *old, struct type *new, uint64_t room);

/* Whether the old bytes are right for the new type as they are, if what lies from `room` on is zeroed. */
static bool stays(struct pairs *pairs, struct type *old, struct type *new, uint64_t room) {
    if (!pair_is_changed(pairs_get(pairs, old, new)))
        return true;
    if (old == new || old->kind != new->kind)
        return false;
    if (old->kind == TYPE_ARRAY)
        return !pair_is_changed(pairs_get(pairs, old->target, new->target)) &&
               (new->count < old->count || old->size >= room);
    return (old->kind == TYPE_STRUCT || old->kind == TYPE_UNION) && members_stay(pairs, old, new, room);
}

static bool members_stay(struct pairs *pairs, struct type *old, struct type *new, uint64_t room) {
    struct matching matching;
    matching_init(&matching, pairs->changes, old, new);
    bool good = !old->managed && !new->managed;
    for (size_t i = 0; good && i < matching.new_count; i++) {
        const struct member *to = &matching.new[i].member;
        const struct member *from =
            matching.predecessor[i] == MATCH_NONE ? NULL : &matching.old[matching.predecessor[i]].member;
        if (!from)
            good = new->kind == TYPE_UNION || to->offset >= room;
        else
            good = from->offset == to->offset && from->bit_offset == to->bit_offset && from->bit_size == to->bit_size &&
                   stays(pairs, from->type, to->type, room - from->offset);
    }
    matching_deinit(&matching);
    return good;
}

/* Nothing says which member is in use, so a union can change only in ways that leave all members' bytes in place. */
void pairs_describe_union(struct pairs *pairs, struct pair *pair) {
    pair->row.kind = WIRE_TYPE_UNION;
    if (pair->old->size >= 8)
        pair->row.flags |= WIRE_HAS_POINTERS | WIRE_MAY_HIDE_POINTERS;
    if (changes_is_library(pairs->changes, pair->old) && !type_member(pair->old, "__data")) /* std::aligned_storage */
        pair->row.flags |= WIRE_NO_STORAGE;
    for (size_t i = 0; i < pair->old->member_count && !pair->culprit; i++) {
        const struct member *old = &pair->old->members[i], *new = type_member(pair->new, old->name);
        struct pair *part = new && old->name ? pairs_get(pairs, old->type, new->type) : NULL;
        pair->culprit = part && pair_is_changed(part) ? part : NULL;
    }
    if (!pair->culprit && type_same_layout(pair->old, pair->new))
        return;
    if (!members_stay(pairs, pair->old, pair->new, pair->old->size))
        pair->row.flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
}
