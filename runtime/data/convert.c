/* Builds objects of the new layout from those of the old, field by field, with their pointers already followed.
 *
 * A new field takes the first of these that isn't zero: the variable's initializer, the defaults of the outermost
 * struct that has some, and those of the structs within. */
#include "data/number.h"
#include "data/run.h"
#include "wire/migration.h"

/* One object on its way. */
struct move {
    uint64_t to, from;
    uint64_t defaults; /* its counterpart in the defaults of an enclosing struct, or 0 */
    unsigned hints;
    bool excused; /* a callback answers for what can't be converted */
};

static void convert_one(struct run *run, const struct wire_type *type, struct move move);
static void convert_struct(struct run *run, const struct wire_type *type, struct move move);

static bool is_zero(uint64_t address, uint64_t size) {
    const char *bytes = (const char *)address;
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static inline void copy(uint64_t to, uint64_t from, uint64_t size) {
    memcpy((void *)to, (const void *)from, size);
}

static void copy_words(struct run *run, uint64_t to, uint64_t from, uint64_t size) {
    copy(to, from, size);
    for (uint64_t slot = (from + 7) & ~UINT64_C(7); slot + 8 <= from + size; slot += 8)
        if (load_word(slot) >= LOWEST_ADDRESS)
            store_word(to + (slot - from), follow_word(run, slot, HELD_BY_WORD));
}

/* ---- Numbers ---- */

static const struct wire_value *find_value(const struct run *run, const struct wire_type *type, uint64_t value) {
    for (uint32_t i = type->first; i < type->first + type->count; i++)
        if ((uint64_t)run->values[i].old_value == value)
            return &run->values[i];
    return NULL;
}

static uint64_t renumber(struct run *run, const struct wire_type *type, uint64_t value, bool excused) {
    const struct wire_value *found = find_value(run, type, value);
    if (found && found->removed && !excused) {
        ((struct wire_migration_report *)run->report.items)->value = found->old_value;
        refuse(run, WIRE_REFUSED_REMOVED_ENUMERATOR, type, run->current);
    }
    if (found)
        return (uint64_t)found->new_value;
    if (!(type->flags & WIRE_FLAG_SET) || !(value & (value - 1)))
        return value;
    uint64_t result = 0;
    for (uint64_t rest = value; rest; rest &= rest - 1)
        result |= renumber(run, type, rest & -rest, excused);
    return result;
}

static void convert_number(struct run *run, const struct wire_type *type, struct move move,
                           const struct wire_field *bits) {
    struct number_format from = {type->old.number, (unsigned)type->old.size, bits->old_shift, bits->old_bits};
    struct number_format to = {type->new.number, (unsigned)type->new.size, bits->new_shift, bits->new_bits};
    struct number number = number_load(move.from, from);
    if (type->count)
        number.integer = renumber(run, type, number.integer, move.excused);
    number_store(move.to, to, number);
}

/* ---- New fields and elements ---- */

static void fill(struct run *run, const struct wire_type *type, uint64_t to, uint64_t defaults);

static void fill_field(struct run *run, const struct wire_field *field, uint64_t to, uint64_t defaults) {
    const struct wire_type *type = &run->types[field->type];
    if (!field->new_bits) {
        fill(run, type, to + field->new_offset, defaults ? defaults + field->new_offset : 0);
        return;
    }
    struct number_format format = {WIRE_NUMBER_UNSIGNED, 8, field->new_shift, field->new_bits};
    if (defaults && !number_load(to + field->new_offset, format).integer)
        number_store(to + field->new_offset, format, number_load(defaults + field->new_offset, format));
}

static void fill(struct run *run, const struct wire_type *type, uint64_t to, uint64_t defaults) {
    if (defaults && is_zero(to, type->new.size))
        copy(to, defaults, type->new.size);
    if (!(type->flags & WIRE_DEFAULTS) || !is_zero(to, type->new.size))
        return;
    if (type->defaults) {
        copy(to, type->defaults, type->new.size);
    } else if (type->kind == WIRE_TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->new.count; i++)
            fill(run, &run->types[type->target], to + i * run->types[type->target].new.size, 0);
    } else if (type->kind == WIRE_TYPE_STRUCT) {
        for (uint32_t i = type->first; i < type->first + type->count; i++)
            if (run->fields[i].state != WIRE_FIELD_REMOVED)
                fill_field(run, &run->fields[i], to, 0);
    }
}

/* ---- Arrays and structs ---- */

/* The common case, without what it doesn't need. */
static inline void convert_simply(struct run *run, const struct wire_type *type, uint64_t to, uint64_t from) {
    for (const struct wire_field *field = &run->fields[type->first], *end = field + type->count; field < end;) {
        uint64_t slot = from + field->old_offset;
        if (field->run_size) {
            copy(to + field->new_offset, slot, field->run_size);
            field += field->run_count;
            continue;
        }
        const struct wire_type *part = &run->types[field->type];
        if (field->state == WIRE_FIELD_KEPT && part->kind == WIRE_TYPE_POINTER)
            store_word(to + field->new_offset, follow_pointer(run, slot, &run->types[part->target], field->hints));
        else if (field->state == WIRE_FIELD_KEPT)
            store_word(to + field->new_offset, follow_word(run, slot, HELD_BY_WORD));
        field++;
    }
}

static inline bool is_simple(const struct wire_type *type) {
    return type->flags & WIRE_SIMPLE && !type->callback;
}

static void convert_elements(struct run *run, const struct wire_type *type, struct move move, uint64_t count) {
    if (is_simple(type) && !move.defaults && type->flags & (WIRE_CHANGED | WIRE_HAS_POINTERS)) {
        for (uint64_t i = 0; i < count; i++)
            convert_simply(run, type, move.to + i * type->new.size, move.from + i * type->old.size);
        run->counts[type - run->types] += count;
    } else if (!(type->flags & WIRE_CHANGED) && (type->flags & (WIRE_MAY_HIDE_POINTERS | WIRE_BYTE))) {
        copy_words(run, move.to, move.from, count * type->old.size);
    } else if (!(type->flags & (WIRE_CHANGED | WIRE_HAS_POINTERS))) {
        copy(move.to, move.from, count * type->old.size);
    } else {
        for (; count; count--, move.to += type->new.size, move.from += type->old.size) {
            convert_one(run, type, move);
            move.defaults += move.defaults ? type->new.size : 0;
        }
    }
}

static void convert_array(struct run *run, const struct wire_type *type, struct move move) {
    const struct wire_type *element = &run->types[type->target];
    uint64_t count = type->old.count < type->new.count ? type->old.count : type->new.count;
    convert_elements(run, element, move, count);
    if (type->flags & WIRE_TEXT && count && count < type->old.count && !memchr((void *)move.to, 0, count) &&
        memchr((void *)move.from, 0, type->old.count))
        ((char *)move.to)[count - 1] = 0;
    for (uint64_t i = count; i < type->new.count && (move.defaults || element->flags & WIRE_DEFAULTS); i++) {
        uint64_t offset = i * element->new.size;
        fill(run, element, move.to + offset, move.defaults ? move.defaults + offset : 0);
    }
}

static inline void convert_field(struct run *run, const struct wire_field *field, struct move whole, uint64_t own) {
    const struct wire_type *type = &run->types[field->type];
    if (field->state == WIRE_FIELD_ADDED) {
        if (whole.defaults && whole.defaults != own && own) {
            fill_field(run, field, whole.to, whole.defaults);
            whole.defaults = own;
        }
        if (whole.defaults || type->flags & WIRE_DEFAULTS)
            fill_field(run, field, whole.to, whole.defaults);
        if (field->helper)
            plan_helper(run, field, whole.to, whole.from);
        return;
    }
    struct move move = {whole.to + field->new_offset, whole.from + field->old_offset,
                        whole.defaults ? whole.defaults + field->new_offset : 0, field->hints, whole.excused};
    if (type->kind == WIRE_TYPE_POINTER && !(type->flags & WIRE_CHANGED))
        store_word(move.to, follow_pointer(run, move.from, &run->types[type->target], field->hints));
    else if (field->hints & WIRE_HINT_BASE && type->kind == WIRE_TYPE_STRUCT && !(type->flags & WIRE_CHANGED))
        convert_struct(run, type, move);
    else if ((field->old_bits || field->new_bits) && !(type->flags & WIRE_ONLY_IF_ZERO))
        convert_number(run, type, move, field);
    else
        convert_one(run, type, move);
}

static void convert_struct(struct run *run, const struct wire_type *type, struct move move) {
    if (!move.defaults)
        move.defaults = type->defaults;
    move.excused |= type->callback != 0;
    if (type->flags & WIRE_PARTLY_KNOWN && !(move.hints & WIRE_HINT_BASE))
        copy_words(run, move.to, move.from, type->old.size);
    run->dropping_vptrs += !!(type->flags & WIRE_DROPS_VPTRS);
    if ((type->flags & (WIRE_DYNAMIC | WIRE_DROPS_VPTRS)) ==
        WIRE_DYNAMIC) /* no field need stand for it, if it comes from a virtual base */
        store_word(move.to, follow_word(run, move.from, HELD_BY_WORD));
    for (const struct wire_field *field = &run->fields[type->first], *end = field + type->count; field < end;) {
        if (field->run_size) {
            copy(move.to + field->new_offset, move.from + field->old_offset, field->run_size);
            field += field->run_count;
            continue;
        }
        if (field->state != WIRE_FIELD_REMOVED && !(field->hints & WIRE_HINT_FLATTENED_BASE) &&
            !is_elsewhere(field, move.hints) && !is_not_chosen(type, field, move.from))
            convert_field(run, field, move, type->defaults);
        else if (field->helper)
            plan_helper(run, field, move.to, move.from);
        field++;
    }
    run->dropping_vptrs -= !!(type->flags & WIRE_DROPS_VPTRS);
    if (type->flags & WIRE_NEEDS_VPTRS && !(move.hints & WIRE_HINT_BASE))
        write_vptrs(run, type, move.to);
}

static void convert_contents(struct run *run, const struct wire_type *type, struct move move) {
    static const struct wire_field no_bits;
    if (type->flags & WIRE_UNCONVERTIBLE)
        refuse(run, WIRE_REFUSED_UNCONVERTIBLE, type, run->current);
    if (type->flags & WIRE_ONLY_IF_ZERO) {
        if (!move.excused && !type->callback && !is_zero(move.from, type->old.size))
            refuse(run, WIRE_REFUSED_UNCONVERTIBLE, type, run->current);
    } else if (type->kind == WIRE_TYPE_STRUCT) {
        convert_struct(run, type, move);
    } else if (type->kind == WIRE_TYPE_ARRAY) {
        convert_array(run, type, move);
    } else if (type->kind == WIRE_TYPE_POINTER) {
        store_word(move.to, follow_pointer(run, move.from, &run->types[type->target], move.hints));
    } else if (type->kind == WIRE_TYPE_NUMBER && type->flags & WIRE_CHANGED) {
        convert_number(run, type, move, &no_bits);
    } else {
        copy_words(run, move.to, move.from, type->old.size < type->new.size ? type->old.size : type->new.size);
    }
}

static void convert_one(struct run *run, const struct wire_type *type, struct move move) {
    if (!(type->flags & (WIRE_CHANGED | WIRE_HAS_POINTERS))) {
        copy(move.to, move.from, type->old.size);
        return;
    }
    convert_contents(run, type, move);
    if (type->flags & WIRE_CHANGED) {
        run->counts[type - run->types]++;
        if (type->callback)
            callback_run(run, type, move.to, move.from);
    }
}

void convert(struct run *run, const struct wire_type *type, uint64_t to, uint64_t room, uint64_t from, uint64_t size,
             unsigned hints) {
    if (size == type->old.size && is_simple(type) && !(type->flags & WIRE_FLEXIBLE)) {
        convert_simply(run, type, to, from);
        run->counts[type - run->types]++;
        return;
    }
    struct move move = {.to = to, .from = from, .hints = hints};
    if (type->kind != WIRE_TYPE_STRUCT || !(type->flags & WIRE_FLEXIBLE)) {
        convert_elements(run, type, move, size == type->old.size || !type->old.size ? 1 : size / type->old.size);
        return;
    }
    const struct wire_field *tail = &run->fields[type->target];
    const struct wire_type *element = &run->types[run->types[tail->type].target];
    if (tail->state == WIRE_FIELD_KEPT && !(type->flags & (WIRE_UNCONVERTIBLE | WIRE_ONLY_IF_ZERO))) {
        struct move rest = {to + tail->new_offset, from + tail->old_offset, 0, tail->hints, type->callback != 0};
        uint64_t count = (size - tail->old_offset) / element->old.size;
        if (count * element->new.size > room - tail->new_offset) /* a variable's new initializer may be shorter */
            count = (room - tail->new_offset) / element->new.size;
        convert_elements(run, element, rest, count);
    }
    convert_one(run, type, move);
}
