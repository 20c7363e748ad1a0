/* A three-way merge. A variable's previous initial value is in the image that last defined it, and its new one is in
 * the object. The two are compared field by field, by name. A field whose initializer is the same keeps its live value,
 * and one whose initializer was edited takes the new one. Constants, tables of functions and vtables need no rule of
 * their own, since their live value is their initial one. A field that C++ code initializes is left alone. */
#include "patch/code/initializers.h"

#include "base/memory.h"
#include "binary/program/program.h"
#include "patch/code/compare.h"
#include "patch/code/cpp/dynamic_initializers.h"

#include <assert.h>
#include <dwarf.h>
#include <string.h>

struct merger {
    struct plan *plan;
    const struct match *match;
    struct comparison comparison;
    const unsigned char *fresh_bytes, *old_bytes; /* null for zeros */
    struct object_section *section;
    struct initializer_edit edit;
    bool took_any; /* some field takes its new initial value */
    bool left_any; /* some field differs, but is left alone because code initializes it */
};

/* A member or an element of the new or the old variable, or the whole of it. */
struct part {
    const struct type *type; /* null if the old variable has no such part */
    uint64_t offset;
    unsigned bit_offset, bit_size;
};

static void take_bytes(struct merger *merger, uint64_t offset, uint64_t size, uint8_t mask) {
    struct merge_list *merges = &merger->plan->merges;
    struct merge *last = merges->count ? &merges->items[merges->count - 1] : NULL;
    if (last && last->match == merger->match && !last->mask && !mask && last->offset + last->size == offset)
        last->size += size;
    else
        list_push(merges, (struct merge){merger->match, offset, size, mask});
}

static void take(struct merger *merger, struct part fresh) {
    merger->took_any = true;
    if (!fresh.bit_size)
        take_bytes(merger, fresh.offset, fresh.type->size, 0);
    for (unsigned bit = fresh.bit_offset, end = bit + fresh.bit_size; bit < end; bit = (bit | 7) + 1) {
        unsigned count = end - bit < 8 - bit % 8 ? end - bit : 8 - bit % 8;
        take_bytes(merger, fresh.offset + bit / 8, 1, (uint8_t)(((1U << count) - 1) << bit % 8));
    }
}

static uint64_t fresh_address(const struct merger *merger, uint64_t offset) {
    return merger->match->fresh->symbol->address + offset;
}

static bool is_same(struct merger *merger, uint64_t fresh, uint64_t old, uint64_t size) {
    return compare_range(&merger->comparison, fresh_address(merger, fresh), merger->match->live->current->initial + old,
                         size);
}

static bool has_pointers(struct merger *merger, uint64_t offset, uint64_t size) {
    size_t count;
    offset = fresh_address(merger, offset) - merger->section->header->sh_addr;
    object_relocations(merger->section, offset, offset + size, &count);
    return count > 0;
}

static bool is_zero(const unsigned char *bytes, uint64_t offset, uint64_t size) {
    for (uint64_t i = 0; bytes && i < size; i++)
        if (bytes[offset + i])
            return false;
    return true;
}

/* The value of an integer, enum or float. A long double holds every 64-bit integer exactly. */
static long double number_of(const unsigned char *bytes, struct part part) {
    union {
        uint64_t bits;
        float single;
        double wide;
        long double extended;
    } value;
    unsigned char raw[sizeof value] = {0};
    uint64_t size = part.bit_size ? (part.bit_offset + part.bit_size + 7) / 8 : part.type->size;
    if (bytes)
        memcpy(raw, bytes + part.offset, size < sizeof raw ? size : sizeof raw);
    memcpy(&value, raw, sizeof value);
    if (part.type->encoding == DW_ATE_float)
        return size == sizeof(float) ? value.single : size == sizeof(double) ? value.wide : value.extended;
    unsigned width = part.bit_size ? part.bit_size : size < 8 ? 8 * (unsigned)size : 64;
    width = width < 64 ? width : 64;
    uint64_t bits = value.bits >> part.bit_offset | (part.bit_offset ? (uint64_t)raw[8] << (64 - part.bit_offset) : 0);
    bits = width ? bits << (64 - width) : 0;
    if (part.type->encoding == DW_ATE_signed || part.type->encoding == DW_ATE_signed_char)
        return (long double)((int64_t)bits >> (64 - width) % 64);
    return (long double)(bits >> (64 - width) % 64);
}

static const char *enumerator_of(const struct type *type, long double value) {
    for (size_t i = 0; i < type->enumerator_count; i++)
        if ((long double)type->enumerators[i].value == value)
            return type->enumerators[i].name;
    return NULL;
}

static bool is_same_number(struct merger *merger, struct part fresh, struct part old) {
    long double now = number_of(merger->fresh_bytes, fresh), then = number_of(merger->old_bytes, old);
    const char *name = fresh.type->kind == TYPE_ENUM ? enumerator_of(old.type, then) : NULL;
    const struct enumerator *same = name ? type_enumerator(fresh.type, name, 0) : NULL;
    /* Zeros may be no initializer at all, rather than the first enumerator. */
    if (same)
        return (long double)same->value == now || (now == 0 && then == 0);
    bool is_float = fresh.type->encoding == DW_ATE_float && old.type->encoding == DW_ATE_float;
    return is_float && (fresh.type->size == sizeof(float) || old.type->size == sizeof(float))
               ? (float)now == (float)then
               : now == then;
}

static bool is_char(const struct type *type) {
    return type->kind == TYPE_SCALAR &&
           (type->encoding == DW_ATE_signed_char || type->encoding == DW_ATE_unsigned_char) &&
           string_equal(type->name, "char");
}

/* Compares two parts that may differ in size, such as char arrays. The rest of the longer one must be zeros. */
static bool is_same_but_for_zeros(struct merger *merger, struct part fresh, struct part old) {
    uint64_t shared = fresh.type->size < old.type->size ? fresh.type->size : old.type->size;
    return is_same(merger, fresh.offset, old.offset, shared) &&
           is_zero(merger->fresh_bytes, fresh.offset + shared, fresh.type->size - shared) &&
           is_zero(merger->old_bytes, old.offset + shared, old.type->size - shared);
}

static bool is_same_leaf(struct merger *merger, struct part fresh, struct part old) {
    bool same_form = !fresh.bit_size && !old.bit_size && fresh.type->size == old.type->size;
    if (type_is_number(fresh.type) && type_is_number(old.type) &&
        !has_pointers(merger, fresh.offset, fresh.type->size) &&
        !(same_form && fresh.type->kind == TYPE_SCALAR && fresh.type->encoding == old.type->encoding))
        return is_same_number(merger, fresh, old);
    if (fresh.type->kind == TYPE_POINTER && fresh.type->target->kind == TYPE_SCALAR &&
        fresh.type->target->size - 1 < sizeof(uint32_t) && same_form)
        return compare_strings(&merger->comparison, fresh_address(merger, fresh.offset),
                               merger->match->live->current->initial + old.offset, fresh.type->target->size);
    if (!fresh.bit_size && !old.bit_size && (same_form || fresh.type->kind == old.type->kind))
        return is_same_but_for_zeros(merger, fresh, old);
    return is_zero(merger->fresh_bytes, fresh.offset, fresh.type->size) &&
           is_zero(merger->old_bytes, old.offset, old.type->size);
}

static void merge_part(struct merger *merger, struct part fresh, struct part old);

/* The old member with the same name. Failing that, a member that has been renamed, by the rule that migrations use: it
 * has the same index and type, and its name is gone. Anonymous members are paired in order. */
static const struct member *find_counterpart(const struct type *fresh, size_t index, const struct type *old) {
    const struct member *member = &fresh->members[index];
    const struct member *same = member->name ? type_member(old, member->name) : NULL;
    size_t rank = 0;
    for (size_t i = 0; i < index; i++)
        rank += !fresh->members[i].name;
    for (size_t i = 0; !member->name && i < old->member_count; i++)
        if (!old->members[i].name && rank-- == 0)
            return &old->members[i];
    const struct member *placed = !same && index < old->member_count ? &old->members[index] : NULL;
    if (placed && placed->name && !type_member(fresh, placed->name) && type_same_layout(placed->type, member->type))
        return placed;
    return same;
}

static struct part member_part(struct part whole, const struct member *member) {
    return member ? (struct part){member->type, whole.offset + member->offset, member->bit_offset, member->bit_size}
                  : (struct part){0};
}

static void merge_members(struct merger *merger, struct part fresh, struct part old) {
    for (size_t i = 0; i < fresh.type->member_count && !fresh.type->members[i].is_virtual; i++)
        merge_part(merger, member_part(fresh, &fresh.type->members[i]),
                   member_part(old, old.type ? find_counterpart(fresh.type, i, old.type) : NULL));
}

/* A flexible array member, or an array whose bound the debug info lacks, takes up the rest of its variable. */
static uint64_t count_elements(struct part array, uint64_t variable_size) {
    uint64_t size = array.type->target->size;
    return !array.type->incomplete ? array.type->count : size ? (variable_size - array.offset) / size : 0;
}

static void merge_elements(struct merger *merger, struct part fresh, struct part old) {
    uint64_t old_count = old.type ? count_elements(old, merger->match->live->current->size) : 0;
    for (uint64_t i = 0; i < count_elements(fresh, merger->match->fresh->size); i++) {
        struct part element = {fresh.type->target, fresh.offset + i * fresh.type->target->size, 0, 0};
        merge_part(merger, element,
                   i < old_count ? (struct part){old.type->target, old.offset + i * old.type->target->size, 0, 0}
                                 : (struct part){0});
    }
}

static bool lies_within(struct part part, uint64_t size) {
    uint64_t extent = part.bit_size ? (part.bit_offset + part.bit_size + 7) / 8 : part.type->size;
    return part.offset <= size && extent <= size - part.offset;
}

static bool is_zero_part(struct merger *merger, struct part fresh) {
    return fresh.bit_size ? number_of(merger->fresh_bytes, fresh) == 0
                          : !has_pointers(merger, fresh.offset, fresh.type->size) &&
                                is_zero(merger->fresh_bytes, fresh.offset, fresh.type->size);
}

static void merge_part(struct merger *merger, struct part fresh, struct part old) {
    if (!fresh.type || !lies_within(fresh, merger->match->fresh->size) ||
        (old.type && !lies_within(old, merger->match->live->current->size)))
        return;
    enum type_kind kind = fresh.type->kind;
    bool is_aggregate =
        kind == TYPE_STRUCT || (kind == TYPE_ARRAY && (fresh.type->incomplete || !is_char(fresh.type->target)));
    if (is_aggregate && old.type && old.type->kind != kind)
        old.type = NULL;
    /* A new part starts as its initializer says. If that is zeros, it is left to the migration, which may know a
     * default value. */
    if (!old.type && !fresh.bit_size && !fresh.type->incomplete &&
        !has_pointers(merger, fresh.offset, fresh.type->size) &&
        is_zero(merger->fresh_bytes, fresh.offset, fresh.type->size))
        return;
    if (old.type && merger->edit.is_cpp && dynamic_is_library_object(merger->plan, fresh.type)) {
        merger->left_any |= !is_same_but_for_zeros(merger, fresh, old);
        return;
    }
    if (!is_aggregate && old.type && merger->edit.is_dynamic && is_zero_part(merger, fresh)) {
        merger->left_any |= !is_same_leaf(merger, fresh, old);
        return;
    }
    if (is_aggregate)
        (kind == TYPE_STRUCT ? merge_members : merge_elements)(merger, fresh, old);
    else if (old.type ? !is_same_leaf(merger, fresh, old)
                      : !fresh.bit_size || number_of(merger->fresh_bytes, fresh) != 0)
        take(merger, fresh);
}

/* A variable without a type in the debug info, such as a vtable, is merged word by word. */
static void merge_words(struct merger *merger) {
    uint64_t size = merger->match->fresh->size;
    for (uint64_t at = 0; at < size && !merger->match->moves; at += sizeof(uint64_t)) {
        uint64_t word = size - at < sizeof(uint64_t) ? size - at : sizeof(uint64_t);
        if (!is_same(merger, at, at, word))
            take_bytes(merger, at, word, 0);
    }
}

/* Adding or removing a member may turn a constant initializer into a constructor call, or back. The variable is then
 * all zeros in one of the two versions, and those zeros are not its value. */
static bool is_left_to_constructor(const struct type *type, const unsigned char *bytes, uint64_t size) {
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    return (type->cpp.is_nontrivial || type->cpp.has_constructor) && is_zero(bytes, 0, size);
}

static void merge_typed(struct merger *merger, struct types *types) {
    struct definition *fresh = merger->match->fresh, *old = merger->match->live->current;
    struct part now = {types_of(types, &fresh->die), 0, 0, 0}, then = {types_of(types, &old->die), 0, 0, 0};
    bool differs = fresh->size != old->size || has_pointers(merger, 0, fresh->size) ||
                   !type_same_layout(now.type, then.type) || !is_same(merger, 0, 0, fresh->size);
    bool is_computed = is_zero(merger->old_bytes, 0, old->size) && !is_zero_part(merger, now);
    merger->edit = dynamic_examine(merger->plan, merger->match, now.type, is_computed);
    if (!type_same_layout(now.type, then.type) && (is_left_to_constructor(now.type, merger->fresh_bytes, fresh->size) ||
                                                   is_left_to_constructor(then.type, merger->old_bytes, old->size)))
        differs = false;
    if (differs && !merger->edit.is_ignored && (merger->fresh_bytes || merger->old_bytes))
        merge_part(merger, now, then);
}

static void merge_variable(struct plan *plan, struct types *types, const struct match *match,
                           struct diagnostic_list *diagnostics) {
    struct definition *fresh = match->fresh, *old = match->live->current;
    const struct object *object = match->unit->object;
    struct merger merger = {.plan = plan,
                            .match = match,
                            .comparison = {.plan = plan, .unit = match->unit, .image = old->image},
                            .old_bytes = image_bytes(old->image, old->initial, old->size),
                            .section = object_section_of(object, &object->symbols[match->symbol_index])};
    const unsigned char *bytes = merger.section ? object_bytes(object, merger.section) : NULL;
    merger.fresh_bytes = bytes ? bytes + (fresh->symbol->address - merger.section->header->sh_addr) : NULL;
    /* A guard (_ZGV), or a temporary that a reference keeps alive (_ZGR), holds run-time state rather than an initial
     * value. */
    bool is_state = string_starts_with(fresh->key, "_ZGV") ||
                    (string_starts_with(fresh->key, "_ZGR") && !(merger.fresh_bytes && merger.old_bytes));
    if (!merger.section || is_state)
        return;
    if (fresh->has_die && old->has_die)
        merge_typed(&merger, types);
    else if (merger.fresh_bytes || merger.old_bytes)
        merge_words(&merger);
    comparison_deinit(&merger.comparison);
    if (merger.edit.edited && (merger.left_any || (merger.edit.is_dynamic && !merger.took_any))) {
        struct diagnostic_list one = {0};
        diagnostic_add(&one, DIAGNOSTIC_INITIALIZER_NOT_RERUN, definition_location(fresh),
                       "The initializer of `%s` won't run again, so the variable keeps its live value.", fresh->name);
        diagnostics_merge(diagnostics, &one);
        list_deinit(&one, diagnostic_destroy);
    }
}

void plan_merge_initializers(struct plan *plan, struct diagnostic_list *diagnostics) {
    assert(!plan->merges.count);
    struct types types = {0};
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = plan->units.items[i];
        for (size_t j = 0; j < unit->matches.count; j++) {
            const struct match *match = unit->matches.items[j];
            if (match->live && match->fresh->kind != DEFINITION_FUNCTION &&
                !program_is_overridden(plan->program, match->live))
                merge_variable(plan, &types, match, diagnostics);
        }
    }
    types_deinit(&types);
}
