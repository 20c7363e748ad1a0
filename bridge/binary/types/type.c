#include "binary/types/type.h"

#include "base/memory.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>

static unsigned plain_encoding(const struct type *type) {
    if (type->encoding == DW_ATE_signed_char)
        return DW_ATE_signed;
    return type->encoding == DW_ATE_unsigned_char || type->encoding == DW_ATE_UTF ? DW_ATE_unsigned : type->encoding;
}

static bool same_enumerators(const struct type *a, const struct type *b) {
    for (size_t i = 0; i < a->enumerator_count; i++) {
        const struct enumerator *other = type_enumerator(b, a->enumerators[i].name, i);
        if (other && other->value != a->enumerators[i].value)
            return false;
    }
    return true;
}

static bool same_members(const struct type *a, const struct type *b) {
    if (a->member_count != b->member_count)
        return false;
    for (size_t i = 0; i < a->member_count; i++) {
        const struct member *x = &a->members[i], *y = &b->members[i];
        if (a->kind != TYPE_FUNCTION && !string_equal(x->name, y->name))
            return false;
        if (x->offset != y->offset || x->bit_offset != y->bit_offset || x->bit_size != y->bit_size)
            return false;
        bool repeated = i && x->type == x[-1].type && y->type == y[-1].type;
        if (!repeated && !type_same_layout(x->type, y->type))
            return false;
    }
    return true;
}

bool type_same_layout(const struct type *a, const struct type *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind || a->size != b->size || a->digest != b->digest)
        return false;
    switch (a->kind) {
    case TYPE_SCALAR:
        return plain_encoding(a) == plain_encoding(b);
    case TYPE_ENUM:
        return same_enumerators(a, b);
    case TYPE_ARRAY:
        return a->count == b->count && type_same_layout(a->target, b->target);
    case TYPE_STRUCT:
    case TYPE_UNION:
        return same_members(a, b);
    case TYPE_FUNCTION:
        return a->variadic == b->variadic && type_same_layout(a->target, b->target) && same_members(a, b);
    default:
        return true;
    }
}

const struct member *type_member(const struct type *type, const char *name) {
    for (size_t i = 0; i < type->member_count; i++)
        if (string_equal(type->members[i].name, name))
            return &type->members[i];
    return NULL;
}

bool type_declares(const struct type *type, const char *name, Dwarf_Die *found) {
    *found = type->die;
    for (int end = !found->addr || dwarf_child(found, found); !end; end = dwarf_siblingof(found, found))
        if (string_equal(dwarf_diename(found), name))
            return true;
    return false;
}

bool type_is_named(const struct type *type, const char *prefix) {
    return type->name && string_starts_with(type->name, prefix);
}

const struct enumerator *type_enumerator(const struct type *type, const char *name, size_t hint) {
    for (size_t i = 0; i < type->enumerator_count; i++) {
        const struct enumerator *enumerator = &type->enumerators[(hint + i) % type->enumerator_count];
        if (string_equal(enumerator->name, name))
            return enumerator;
    }
    return NULL;
}

static const char *plain_name(const struct type *type) {
    static const char *const unnamed[TYPE_OPAQUE + 1] = {
        [TYPE_VOID] = "void",         [TYPE_ENUM] = "enum {...}",   [TYPE_STRUCT] = "struct {...}",
        [TYPE_UNION] = "union {...}", [TYPE_FUNCTION] = "function",
    };
    if (type->name && type->kind != TYPE_FUNCTION)
        return type->name;
    return unnamed[type->kind] ? unnamed[type->kind] : "?";
}

char *type_describe(const struct type *type) {
    char *declarator = string_copy("");
    for (int i = 0; i < TYPE_DEPTH_LIMIT && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY); i++) {
        char *inner = declarator;
        if (type->kind == TYPE_POINTER)
            declarator = string_format(type->target->kind == TYPE_ARRAY ? "(*%s)" : "*%s", inner);
        else if (type->incomplete)
            declarator = string_format("%s[]", inner);
        else
            declarator = string_format("%s[%" PRIu64 "]", inner, type->count);
        free(inner);
        type = type->target;
    }
    char *text = string_format("%s%s%s", plain_name(type), *declarator && *declarator != '[' ? " " : "", declarator);
    free(declarator);
    return text;
}

bool type_is_number(const struct type *type) {
    return type->kind == TYPE_SCALAR || type->kind == TYPE_ENUM;
}

bool type_has_tag(const struct type *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || type->kind == TYPE_ENUM;
}

struct type *type_element(const struct type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    return (struct type *)type;
}
