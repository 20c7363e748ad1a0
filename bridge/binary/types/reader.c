/* What a type holds by value is read at once, to a limited depth. What it only points at is
 * queued and read afterwards, so that cycles and long chains of pointers need no recursion. */
#include "binary/types/reader.h"

#include "base/memory.h"
#include "binary/dwarf/die.h"
#include "binary/types/classes.h"
#include "binary/types/digest.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* Every type that this file makes is the first field of one of these. */
struct type_record {
    struct type type;
    unsigned depth; /* how deeply it nests what it holds by value */
    bool is_being_read;
};

static struct type_record *record_of(struct type *type) {
    return (struct type_record *)type;
}

static struct type *read_type(struct types *types, Dwarf_Die *given, unsigned depth);

static Dwarf_Die *referred_type(Dwarf_Die *die, Dwarf_Die *result) {
    Dwarf_Attribute attribute;
    return dwarf_attr_integrate(die, DW_AT_type, &attribute) ? dwarf_formref_die(&attribute, result) : NULL;
}

static struct type *read_type_of(struct types *types, Dwarf_Die *die, unsigned depth) {
    Dwarf_Die type;
    return read_type(types, referred_type(die, &type), depth);
}

static struct type *add_type(struct types *types, enum type_kind kind) {
    struct type *type = memory_alloc(sizeof(struct type_record));
    type->kind = kind;
    type->alignment = 1;
    list_push(&types->all, type);
    return type;
}

static void note_part(struct type *whole, struct type *part) {
    if (part->alignment > whole->alignment)
        whole->alignment = part->alignment;
    if (record_of(part)->depth >= record_of(whole)->depth)
        record_of(whole)->depth = record_of(part)->depth + 1;
    whole->cpp.is_nontrivial |= part->cpp.is_nontrivial;
    whole->cpp.has_destructor |= part->cpp.has_destructor;
}

/* ---- Arrays ---- */

static void set_dimension(struct type *array, Dwarf_Die *range, struct type *element) {
    uint64_t count = die_number(range, DW_AT_count, UINT64_MAX);
    uint64_t last = die_number(range, DW_AT_upper_bound, UINT64_MAX);
    array->incomplete = count == UINT64_MAX && last == UINT64_MAX;
    array->count = count != UINT64_MAX ? count : last + 1;
    array->target = element;
    array->size = array->count * element->size;
    note_part(array, element);
}

static void read_array(struct types *types, struct type *type, unsigned depth) {
    Dwarf_Die ranges[TYPE_DEPTH_LIMIT];
    size_t count = 0;
    Dwarf_Die child;
    for (int end = dwarf_child(&type->die, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_subrange_type && count < TYPE_DEPTH_LIMIT)
            ranges[count++] = child;
    if (!count)
        return;
    struct type *element = read_type_of(types, &type->die, depth + 1);
    while (--count) {
        struct type *row = add_type(types, TYPE_ARRAY);
        row->die = type->die;
        set_dimension(row, &ranges[count], element);
        element = row;
    }
    type->kind = TYPE_ARRAY;
    set_dimension(type, &ranges[0], element);
    if (dwarf_hasattr(&type->die, DW_AT_GNU_vector) && type->size)
        type->alignment = type->size & -type->size;
}

/* ---- Structs ---- */

/* False for a virtual base, whose place is computed at run time. */
static bool read_offset(Dwarf_Die *die, uint64_t *offset) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    *offset = 0;
    if (!dwarf_attr(die, DW_AT_data_member_location, &attribute) || dwarf_formudata(&attribute, offset) == 0)
        return true;
    if (dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1 || operations->atom != DW_OP_plus_uconst)
        return false;
    *offset = operations->number;
    return true;
}

/* DWARF 5 counts bits from the start of the struct; DWARF 4 from the most significant bit of a storage unit. */
static void place_bits(struct member *member) {
    Dwarf_Die *die = &member->die;
    member->bit_size = (unsigned)die_number(die, DW_AT_bit_size, 0);
    uint64_t bit = 8 * member->offset + die_number(die, DW_AT_data_bit_offset, 0);
    if (member->bit_size && dwarf_hasattr(die, DW_AT_bit_offset))
        bit += 8 * die_number(die, DW_AT_byte_size, member->type->size) - die_number(die, DW_AT_bit_offset, 0) -
               member->bit_size;
    member->offset = bit / 8;
    member->bit_offset = bit % 8;
}

static void read_member(struct types *types, struct type *type, Dwarf_Die *die, unsigned depth,
                        struct member_value_list *found) {
    struct member member = {.die = *die, .is_base = dwarf_tag(die) == DW_TAG_inheritance};
    if (dwarf_hasattr(die, DW_AT_declaration))
        return;
    member.is_virtual = !read_offset(die, &member.offset);
    member.type = read_type_of(types, die, depth + 1);
    member.name = member.is_base ? member.type->name : dwarf_diename(die);
    place_bits(&member);
    note_part(type, member.type);
    /* clang gives what alignas or an aligned typedef asks for on the member alone. */
    uint64_t alignment = die_number(die, DW_AT_alignment, 0);
    if ((alignment & -alignment) > type->alignment)
        type->alignment = alignment & -alignment;
    /* g++ describes a class with a vtable only in the unit that has the vtable. */
    bool is_elsewhere = member.type->kind == TYPE_STRUCT && member.type->incomplete;
    type->cpp.has_vptr |= member.is_virtual || (member.is_base && (member.type->cpp.has_vptr || is_elsewhere)) ||
                          (member.name && string_starts_with(member.name, "_vptr"));
    type->cpp.is_nontrivial |= type->cpp.has_vptr || is_elsewhere;
    list_push(found, member);
}

static bool takes_own_reference(Dwarf_Die *method, Dwarf_Die *owner) {
    Dwarf_Die parameter, type;
    if (dwarf_child(method, &parameter) != 0 || dwarf_siblingof(&parameter, &parameter) != 0 ||
        !referred_type(&parameter, &type))
        return false;
    if (dwarf_tag(&type) != DW_TAG_reference_type && dwarf_tag(&type) != DW_TAG_rvalue_reference_type)
        return false;
    return referred_type(&type, &type) && dwarf_peel_type(&type, &type) == 0 && type.addr == owner->addr;
}

static void read_method(struct type *type, Dwarf_Die *method) {
    if (type->cpp.has_destructor && type->cpp.has_constructor)
        return;
    const char *name = dwarf_diename(method);
    if (!name || !type->name)
        return;
    size_t length = strcspn(type->name, "<");
    bool constructs = strncmp(name, type->name, length) == 0 && (!name[length] || name[length] == '<');
    type->cpp.has_constructor |= constructs;
    bool is_written = !dwarf_hasattr(method, DW_AT_defaulted) && !dwarf_hasattr(method, DW_AT_artificial);
    type->cpp.has_destructor |= name[0] == '~' && (is_written || dwarf_hasattr(method, DW_AT_virtuality));
    type->cpp.is_nontrivial |=
        is_written && (name[0] == '~' || (constructs && takes_own_reference(method, &type->die)));
}

static void read_struct(struct types *types, struct type *type, unsigned depth) {
    struct member_value_list members = {0};
    Dwarf_Die child;
    for (int end = dwarf_child(&type->die, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
            read_member(types, type, &child, depth, &members);
        else if (tag == DW_TAG_subprogram)
            read_method(type, &child);
        else if (tag == DW_TAG_template_type_parameter)
            list_push(&types->unread, type);
    }
    type->kind = dwarf_tag(&type->die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
    type->incomplete = dwarf_hasattr(&type->die, DW_AT_declaration);
    type->member_count = members.count;
    type->members = members.count ? memory_copy(members.items, list_size(&members)) : NULL;
    list_clear(&members);
    /* clang doesn't mark what is `= default`, but it says when copying and destroying are trivial. */
    if (die_number(&type->die, DW_AT_calling_convention, 0) == DW_CC_pass_by_value)
        type->cpp.is_nontrivial = type->cpp.has_destructor = false;
    if (type->cpp.has_vptr)
        type_place_virtual_bases(type);
    while (type->size % type->alignment) /* packed */
        type->alignment /= 2;
}

/* ---- Enums and functions ---- */

static int64_t read_enumerator(Dwarf_Die *die, const struct type *type) {
    /* Compilers write negative values in a signed form, so the fixed-size forms are never sign-extended. */
    uint64_t value = die_number(die, DW_AT_const_value, 0);
    unsigned unused = type->size && type->size < 8 ? 64 - 8 * (unsigned)type->size : 0;
    if (type->encoding == DW_ATE_signed)
        return (int64_t)(value << unused) >> unused;
    return (int64_t)(value << unused >> unused);
}

static void read_enum(struct types *types, struct type *type, unsigned depth) {
    unsigned encoding = read_type_of(types, &type->die, depth + 1)->encoding;
    bool is_signed = !encoding || encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    type->kind = TYPE_ENUM;
    type->encoding = is_signed ? DW_ATE_signed : DW_ATE_unsigned;
    type->incomplete = dwarf_hasattr(&type->die, DW_AT_declaration);
    struct enumerator_list found = {0};
    Dwarf_Die child;
    for (int end = dwarf_child(&type->die, &child); !end; end = dwarf_siblingof(&child, &child)) {
        struct enumerator enumerator = {dwarf_diename(&child), read_enumerator(&child, type), child};
        if (enumerator.name && dwarf_tag(&child) == DW_TAG_enumerator)
            list_push(&found, enumerator);
    }
    type->enumerator_count = found.count;
    type->enumerators = found.items;
}

static void read_function(struct types *types, struct type *type) {
    /* An out-of-line copy of an inlined function may list fewer parameters than the function it comes from. */
    Dwarf_Attribute attribute;
    Dwarf_Die origin = type->die;
    if (dwarf_attr(&type->die, DW_AT_abstract_origin, &attribute))
        dwarf_formref_die(&attribute, &origin);
    struct member_value_list found = {0};
    Dwarf_Die child;
    for (int end = dwarf_child(&origin, &child); !end; end = dwarf_siblingof(&child, &child)) {
        type->variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        struct member parameter = {.name = dwarf_diename(&child), .type = read_type_of(types, &child, 0), .die = child};
        list_push(&found, parameter);
    }
    type->member_count = found.count;
    type->members = found.items;
    type->target = read_type_of(types, &type->die, 0);
}

/* ---- Any type ---- */

static void read_contents(struct types *types, struct type *type, unsigned depth) {
    switch (dwarf_tag(&type->die)) {
    case DW_TAG_base_type:
        type->kind = TYPE_SCALAR;
        type->encoding = (unsigned)die_number(&type->die, DW_AT_encoding, 0);
        break;
    case DW_TAG_enumeration_type:
        read_enum(types, type, depth);
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        type->kind = TYPE_POINTER;
        type->size = 8;
        list_push(&types->unread, type);
        break;
    case DW_TAG_array_type:
        read_array(types, type, depth);
        return;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        read_struct(types, type, depth);
        return;
    case DW_TAG_subprogram:
    case DW_TAG_subroutine_type:
        type->kind = TYPE_FUNCTION;
        list_push(&types->unread, type);
        return;
    case DW_TAG_ptr_to_member_type: {
        Dwarf_Die target;
        type->size = referred_type(&type->die, &target) && dwarf_tag(&target) == DW_TAG_subroutine_type ? 16 : 8;
        type->alignment = 8;
        type->cpp.is_member_pointer = true;
        list_push(&types->unread, type);
        return;
    }
    default:
        break;
    }
    if (type->size)
        type->alignment = type->size & -type->size;
}

static bool is_alias(int tag) {
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

/* Strips typedefs and qualifiers in place. Returns null for void. */
static Dwarf_Die *strip(Dwarf_Die *die, const char **alias) {
    for (int step = 0; die && step < 4 * TYPE_DEPTH_LIMIT; step++) {
        Dwarf_Attribute attribute;
        int tag = dwarf_tag(die);
        if (tag == DW_TAG_typedef)
            *alias = dwarf_diename(die);
        if (is_alias(tag))
            die = referred_type(die, die);
        else if (!dwarf_attr(die, DW_AT_signature, &attribute) || !dwarf_formref_die(&attribute, die))
            break;
    }
    return die;
}

static void read_new_type(struct types *types, struct type *type, Dwarf_Die *die, unsigned depth) {
    type->die = *die;
    type->name = dwarf_diename(die);
    type->size = die_number(die, DW_AT_byte_size, 0);
    record_of(type)->is_being_read = true;
    if (depth < TYPE_DEPTH_LIMIT)
        read_contents(types, type, depth);
    record_of(type)->is_being_read = false;
    uint64_t alignment = die_number(die, DW_AT_alignment, 0);
    if (alignment)
        type->alignment = alignment & -alignment;
    bool is_too_deep = depth >= TYPE_DEPTH_LIMIT || record_of(type)->depth >= TYPE_DEPTH_LIMIT;
    if (record_of(type)->depth >= TYPE_DEPTH_LIMIT) {
        type->kind = TYPE_OPAQUE;
        record_of(type)->depth = 0;
    }
    if (is_too_deep)
        type->digest = type_digest(die);
}

static struct type *read_type(struct types *types, Dwarf_Die *given, unsigned depth) {
    Dwarf_Die copy = given ? *given : (Dwarf_Die){0};
    const char *alias = NULL;
    Dwarf_Die *die = strip(given ? &copy : NULL, &alias);
    uint64_t key = die ? (uintptr_t)die->addr : 0;
    struct type *type = map_get(&types->by_die, key);
    if (type && record_of(type)->is_being_read) /* it claims to hold itself */
        return add_type(types, TYPE_OPAQUE);
    if (!type) {
        type = add_type(types, die ? TYPE_OPAQUE : TYPE_VOID);
        map_put(&types->by_die, key, type);
        if (die)
            read_new_type(types, type, die, depth);
    }
    if (!type->name && (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || type->kind == TYPE_ENUM))
        type->name = alias;
    return type;
}

static void read_argument(struct types *types, struct type *type) {
    Dwarf_Die child;
    Dwarf_Attribute attribute;
    if (type->cpp.is_member_pointer)
        type->cpp.argument =
            read_type(types, dwarf_formref_die(dwarf_attr(&type->die, DW_AT_containing_type, &attribute), &child), 0);
    for (int end = dwarf_child(&type->die, &child); !end && !type->cpp.argument; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
            type->cpp.argument = read_type_of(types, &child, 0);
}

static struct type *finish(struct types *types, struct type *result) {
    for (size_t i = 0; i < types->unread.count; i++) {
        struct type *type = types->unread.items[i];
        if (type->kind == TYPE_POINTER)
            type->target = read_type_of(types, &type->die, 0);
        else if (type->kind == TYPE_FUNCTION)
            read_function(types, type);
        else
            read_argument(types, type);
    }
    list_clear(&types->unread);
    return result;
}

struct type *types_read(struct types *types, Dwarf_Die *die) {
    return finish(types, read_type(types, die, 0));
}

struct type *types_of(struct types *types, Dwarf_Die *die) {
    return finish(types, read_type_of(types, die, 0));
}

struct type *types_bound(struct types *types, struct type *type, uint64_t size) {
    if (type->kind != TYPE_ARRAY || !type->incomplete || !type->target->size)
        return type;
    struct type *bounded = add_type(types, TYPE_ARRAY);
    *bounded = *type;
    bounded->incomplete = false;
    bounded->count = size / type->target->size;
    bounded->size = bounded->count * type->target->size;
    return bounded;
}

static void type_destroy(struct type *type) {
    free(type->members);
    free(type->enumerators);
    free(type);
}

void types_deinit(struct types *types) {
    map_clear(&types->by_die);
    list_deinit(&types->all, type_destroy);
}
