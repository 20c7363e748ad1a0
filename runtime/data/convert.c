/* Builds objects of the new layout from those of the old, field by field. Each pointer gets its new value as it is
 * copied.
 *
 * An added field takes the first of these values that isn't zero: the variable's initializer, the GRAFT_DEFAULTS of the
 * outermost struct that has some, and the defaults of the structs within. */
#include "data/convert.h"

#include "data/convert_callback.h"
#include "data/follow.h"
#include "data/members.h"
#include "data/number.h"
#include "data/vptrs.h"

/* One object that is being converted. */
struct move {
    uint64_t to, from;
    uint64_t defaults; /* its counterpart in the defaults of an enclosing struct, or 0 */
    unsigned hints;
    bool has_callback;  /* a GRAFT_CONVERT() callback takes care of what can't be converted */
    bool unconstructed; /* see convert() */
};

static void convert_one(struct migration *migration, const struct wire_type *type, struct move move);
static void convert_struct(struct migration *migration, const struct wire_type *type, struct move move);

static inline void copy(uint64_t to, uint64_t from, uint64_t size) {
    memcpy((void *)to, (const void *)from, size);
}

static void copy_words(struct migration *migration, uint64_t to, uint64_t from, uint64_t size) {
    copy(to, from, size);
    for (uint64_t slot = (from + 7) & ~UINT64_C(7); slot + 8 <= from + size; slot += 8)
        if (load_word(slot) >= LOWEST_ADDRESS)
            store_word(to + (slot - from), follow_word(migration, slot, HELD_BY_WORD));
}

/* ---- Numbers ---- */

static const struct wire_value *find_value(const struct migration *migration, const struct wire_type *type,
                                           uint64_t value) {
    for (uint32_t i = type->first; i < type->first + type->count; i++)
        if ((uint64_t)migration->plan.values[i].old_value == value)
            return &migration->plan.values[i];
    return NULL;
}

/* The new value of an enumerator, or of a combination of flags. */
static uint64_t renumber(struct migration *migration, const struct wire_type *type, uint64_t value, bool has_callback) {
    const struct wire_value *found = find_value(migration, type, value);
    if (found && found->removed && !has_callback) {
        migration->report->value = found->old_value;
        refuse(migration, WIRE_REFUSED_REMOVED_ENUMERATOR, type, migration->current);
    }
    if (found)
        return (uint64_t)found->new_value;
    if (!(type->flags & WIRE_FLAG_SET) || !(value & (value - 1)))
        return value;
    uint64_t result = 0;
    for (uint64_t rest = value; rest; rest &= rest - 1)
        result |= renumber(migration, type, rest & -rest, has_callback);
    return result;
}

static void convert_number(struct migration *migration, const struct wire_type *type, struct move move,
                           const struct wire_field *bits) {
    struct number_format from = {type->old.number, (unsigned)type->old.size, bits->old_shift, bits->old_bits};
    struct number_format to = {type->new.number, (unsigned)type->new.size, bits->new_shift, bits->new_bits};
    struct number number = number_load(move.from, from);
    if (type->count)
        number.integer = renumber(migration, type, number.integer, move.has_callback);
    number_store(move.to, to, number);
}

/* ---- New fields and elements ---- */

static void fill_defaults(struct migration *migration, const struct wire_type *type, uint64_t to, uint64_t defaults);

static void fill_field(struct migration *migration, const struct wire_field *field, uint64_t to, uint64_t defaults) {
    const struct wire_type *type = &migration->plan.types[field->type];
    if (!field->new_bits) {
        fill_defaults(migration, type, to + field->new_offset, defaults ? defaults + field->new_offset : 0);
        return;
    }
    struct number_format format = {WIRE_NUMBER_UNSIGNED, 8, field->new_shift, field->new_bits};
    if (defaults && !number_load(to + field->new_offset, format).integer)
        number_store(to + field->new_offset, format, number_load(defaults + field->new_offset, format));
}

static void fill_defaults(struct migration *migration, const struct wire_type *type, uint64_t to, uint64_t defaults) {
    if (defaults && is_zero(to, type->new.size))
        copy(to, defaults, type->new.size);
    if (!(type->flags & WIRE_DEFAULTS) || !is_zero(to, type->new.size))
        return;
    if (type->defaults) {
        copy(to, type->defaults, type->new.size);
    } else if (type->kind == WIRE_TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->new.count; i++)
            fill_defaults(migration, &migration->plan.types[type->target],
                          to + i * migration->plan.types[type->target].new.size, 0);
    } else if (type->kind == WIRE_TYPE_STRUCT) {
        for (uint32_t i = type->first; i < type->first + type->count; i++)
            if (migration->plan.fields[i].state != WIRE_FIELD_REMOVED)
                fill_field(migration, &migration->plan.fields[i], to, 0);
    }
}

/* ---- Arrays and structs ---- */

/* The fast path, for a type with WIRE_SIMPLE. */
static inline void convert_simply(struct migration *migration, const struct wire_type *type, uint64_t to,
                                  uint64_t from) {
    for (const struct wire_field *field = &migration->plan.fields[type->first], *end = field + type->count;
         field < end;) {
        uint64_t slot = from + field->old_offset;
        if (field->run_size) {
            copy(to + field->new_offset, slot, field->run_size);
            field += field->run_count;
            continue;
        }
        const struct wire_type *part = &migration->plan.types[field->type];
        if (field->state == WIRE_FIELD_KEPT && part->kind == WIRE_TYPE_POINTER)
            store_word(to + field->new_offset,
                       follow_pointer(migration, slot, &migration->plan.types[part->target], field->hints));
        else if (field->state == WIRE_FIELD_KEPT)
            store_word(to + field->new_offset, follow_word(migration, slot, HELD_BY_WORD));
        field++;
    }
}

static inline bool is_simple(const struct wire_type *type) {
    return type->flags & WIRE_SIMPLE && !type->callback;
}

static void convert_elements(struct migration *migration, const struct wire_type *type, struct move move,
                             uint64_t count) {
    if (is_simple(type) && !move.defaults && type->flags & (WIRE_CHANGED | WIRE_HAS_POINTERS)) {
        for (uint64_t i = 0; i < count; i++)
            convert_simply(migration, type, move.to + i * type->new.size, move.from + i * type->old.size);
        migration->counts[type - migration->plan.types] += count;
    } else if (!(type->flags & WIRE_CHANGED) && (type->flags & (WIRE_MAY_HIDE_POINTERS | WIRE_BYTE))) {
        copy_words(migration, move.to, move.from, count * type->old.size);
    } else if (!(type->flags & (WIRE_CHANGED | WIRE_HAS_POINTERS))) {
        copy(move.to, move.from, count * type->old.size);
    } else {
        for (; count; count--, move.to += type->new.size, move.from += type->old.size) {
            convert_one(migration, type, move);
            move.defaults += move.defaults ? type->new.size : 0;
        }
    }
}

static void convert_array(struct migration *migration, const struct wire_type *type, struct move move) {
    const struct wire_type *element = &migration->plan.types[type->target];
    uint64_t count = type->old.count < type->new.count ? type->old.count : type->new.count;
    convert_elements(migration, element, move, count);
    if (type->flags & WIRE_TEXT && count && count < type->old.count && !memchr((void *)move.to, 0, count) &&
        memchr((void *)move.from, 0, type->old.count))
        ((char *)move.to)[count - 1] = 0;
    for (uint64_t i = count; i < type->new.count && (move.defaults || element->flags & WIRE_DEFAULTS); i++) {
        uint64_t offset = i * element->new.size;
        fill_defaults(migration, element, move.to + offset, move.defaults ? move.defaults + offset : 0);
    }
}

/* `own` is the address of the defaults of the struct that declares the field, or 0. */
static inline void convert_field(struct migration *migration, const struct wire_field *field, struct move whole,
                                 uint64_t own) {
    const struct wire_type *type = &migration->plan.types[field->type];
    if (field->state == WIRE_FIELD_ADDED) {
        if (whole.defaults && whole.defaults != own && own) {
            fill_field(migration, field, whole.to, whole.defaults);
            whole.defaults = own;
        }
        if (whole.defaults || type->flags & WIRE_DEFAULTS)
            fill_field(migration, field, whole.to, whole.defaults);
        if (field->helper && !whole.unconstructed)
            members_add_call(migration, field, whole.to, whole.from);
        return;
    }
    struct move move = {whole.to + field->new_offset,
                        whole.from + field->old_offset,
                        whole.defaults ? whole.defaults + field->new_offset : 0,
                        field->hints,
                        whole.has_callback,
                        whole.unconstructed};
    if (type->kind == WIRE_TYPE_POINTER && !(type->flags & WIRE_CHANGED))
        store_word(move.to, follow_pointer(migration, move.from, &migration->plan.types[type->target], field->hints));
    else if (field->hints & WIRE_HINT_BASE && type->kind == WIRE_TYPE_STRUCT && !(type->flags & WIRE_CHANGED))
        convert_struct(migration, type, move);
    else if ((field->old_bits || field->new_bits) && !(type->flags & WIRE_ONLY_IF_ZERO))
        convert_number(migration, type, move, field);
    else
        convert_one(migration, type, move);
}

static void convert_struct(struct migration *migration, const struct wire_type *type, struct move move) {
    if (!move.defaults)
        move.defaults = type->defaults;
    move.has_callback |= type->callback != 0;
    if (type->flags & WIRE_PARTLY_KNOWN && !(move.hints & WIRE_HINT_BASE))
        copy_words(migration, move.to, move.from, type->old.size);
    migration->dropping_vptrs += !!(type->flags & WIRE_DROPS_VPTRS);
    /* The vptr has no field of its own if it comes from a virtual base. */
    if ((type->flags & (WIRE_DYNAMIC | WIRE_DROPS_VPTRS)) == WIRE_DYNAMIC)
        store_word(move.to, follow_word(migration, move.from, HELD_BY_WORD));
    for (const struct wire_field *field = &migration->plan.fields[type->first], *end = field + type->count;
         field < end;) {
        if (field->run_size) {
            copy(move.to + field->new_offset, move.from + field->old_offset, field->run_size);
            field += field->run_count;
            continue;
        }
        if (field->state != WIRE_FIELD_REMOVED && !(field->hints & WIRE_HINT_FLATTENED_BASE) &&
            !is_absent_virtual_base(field, move.hints) && !is_inactive_alternative(type, field, move.from))
            convert_field(migration, field, move, type->defaults);
        else if (field->helper && !move.unconstructed)
            members_add_call(migration, field, move.to, move.from);
        field++;
    }
    migration->dropping_vptrs -= !!(type->flags & WIRE_DROPS_VPTRS);
    if (type->flags & WIRE_NEEDS_VPTRS && !(move.hints & WIRE_HINT_BASE)) {
        if (!type->vptrs.count && !move.unconstructed)
            refuse(migration, WIRE_REFUSED_NO_VTABLE, type, migration->current);
        vptrs_write(&migration->plan, type, move.to);
    }
}

static void convert_contents(struct migration *migration, const struct wire_type *type, struct move move) {
    static const struct wire_field no_bits;
    if (type->flags & WIRE_UNCONVERTIBLE)
        refuse(migration, WIRE_REFUSED_UNCONVERTIBLE, type, migration->current);
    if (type->flags & WIRE_ONLY_IF_ZERO) {
        if (!move.has_callback && !type->callback && !is_zero(move.from, type->old.size))
            refuse(migration, WIRE_REFUSED_UNCONVERTIBLE, type, migration->current);
    } else if (type->kind == WIRE_TYPE_STRUCT) {
        convert_struct(migration, type, move);
    } else if (type->kind == WIRE_TYPE_ARRAY) {
        convert_array(migration, type, move);
    } else if (type->kind == WIRE_TYPE_POINTER) {
        store_word(move.to, follow_pointer(migration, move.from, &migration->plan.types[type->target], move.hints));
    } else if (type->kind == WIRE_TYPE_NUMBER && type->flags & WIRE_CHANGED) {
        convert_number(migration, type, move, &no_bits);
    } else {
        copy_words(migration, move.to, move.from, type->old.size < type->new.size ? type->old.size : type->new.size);
    }
}

static void convert_one(struct migration *migration, const struct wire_type *type, struct move move) {
    if (!(type->flags & (WIRE_CHANGED | WIRE_HAS_POINTERS))) {
        copy(move.to, move.from, type->old.size);
        return;
    }
    convert_contents(migration, type, move);
    if (type->flags & WIRE_CHANGED) {
        migration->counts[type - migration->plan.types]++;
        if (type->callback)
            convert_callback_run(migration, type, move.to, move.from);
    }
}

void convert(struct migration *migration, const struct wire_type *type, uint64_t to, uint64_t room, uint64_t from,
             uint64_t size, unsigned hints, bool unconstructed) {
    if (size == type->old.size && is_simple(type) && !(type->flags & WIRE_FLEXIBLE)) {
        convert_simply(migration, type, to, from);
        migration->counts[type - migration->plan.types]++;
        return;
    }
    struct move move = {.to = to, .from = from, .hints = hints, .unconstructed = unconstructed};
    if (type->kind != WIRE_TYPE_STRUCT || !(type->flags & WIRE_FLEXIBLE)) {
        convert_elements(migration, type, move, size == type->old.size || !type->old.size ? 1 : size / type->old.size);
        return;
    }
    const struct wire_field *tail = &migration->plan.fields[type->target];
    const struct wire_type *element = &migration->plan.types[migration->plan.types[tail->type].target];
    if (tail->state == WIRE_FIELD_KEPT && !(type->flags & (WIRE_UNCONVERTIBLE | WIRE_ONLY_IF_ZERO))) {
        struct move rest = {to + tail->new_offset, from + tail->old_offset, 0,
                            tail->hints,           type->callback != 0,     unconstructed};
        uint64_t count = (size - tail->old_offset) / element->old.size;
        if (count * element->new.size > room - tail->new_offset) /* a variable's new initializer may be shorter */
            count = (room - tail->new_offset) / element->new.size;
        convert_elements(migration, element, rest, count);
    }
    convert_one(migration, type, move);
}
