/* C and C++ types as plain structs, and questions about them. reader.h makes them from DWARF. Typedefs and qualifiers
 * are stripped, and an array of several dimensions is an array of arrays. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "report/diagnostic.h"

#include <elfutils/libdw.h>

enum {
    TYPE_DEPTH_LIMIT = 64 /* of types held by value, so code may recurse over members and elements */
};

enum type_kind {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_ENUM,
    TYPE_POINTER, /* references too */
    TYPE_ARRAY,
    TYPE_STRUCT, /* classes too */
    TYPE_UNION,
    TYPE_FUNCTION,
    TYPE_OPAQUE, /* only its size is known, if that */
};

struct member {
    const char *name; /* null if it has none; a base class goes by its type's name */
    struct type *type;
    uint64_t offset;     /* in bytes */
    unsigned bit_offset; /* of a bit-field's lowest bit, from `offset`: 0 to 7 */
    unsigned bit_size;   /* 0 unless it is a bit-field */
    bool is_base;
    bool is_virtual; /* a virtual base, direct or not: `offset` holds only in a complete object */
    Dwarf_Die die;
};
DEFINE_LIST(member_value_list, struct member);

struct enumerator {
    const char *name;
    int64_t value;
    Dwarf_Die die;
};
DEFINE_LIST(enumerator_list, struct enumerator);

/* What C++ adds to a type. All is zero for a type of C. */
struct cpp_traits {
    bool has_constructor;
    bool is_nontrivial;      /* the type or a part of it has virtuals, a destructor or a copy constructor */
    bool has_destructor;     /* the type or a part of it has a destructor that is not trivial */
    bool has_vptr;           /* an object begins with the address of a vtable */
    bool has_unplaced_bases; /* the offsets of its virtual bases are unknown */
    bool is_member_pointer;
    struct type *argument; /* the first template argument that is a type, a member pointer's class, or null */
};

struct type {
    enum type_kind kind;
    const char *name; /* its own, else that of the first typedef it was reached through, else null */
    uint64_t size;
    uint64_t alignment;
    unsigned encoding;   /* DW_ATE_, of a scalar or enum */
    struct type *target; /* a pointer's target, an array's element or a function's result; never null for those */
    uint64_t count;      /* of an array's elements */
    bool incomplete;     /* a struct that is only declared here, or an array with no bound, such as a flexible member */
    bool variadic;
    uint64_t digest; /* 0 unless the type nests too deeply to be read: see digest.h */

    struct member *members; /* or a function's parameters. Static members are left out. */
    size_t member_count;
    struct enumerator *enumerators;
    size_t enumerator_count;

    struct cpp_traits cpp;

    Dwarf_Die die; /* zeroed for void */
};
DEFINE_MAP(type_by_number, uint64_t, struct type *);
DEFINE_LIST(type_list, struct type *);
DEFINE_MAP(type_map, const char *, struct type *);

/* Whether the same bytes mean the same in both types: sizes, encodings, members' names and places, and the values
 * of the enumerators that both have. Any two pointers are the same; two functions are if their parameters and results
 * are. */
bool type_same_layout(const struct type *a, const struct type *b);
/* Whether it is a scalar or an enum. */
bool type_is_number(const struct type *type);
/* Whether it is of a kind that can have a tag: a struct, a union or an enum. */
bool type_has_tag(const struct type *type);
/* What an array holds, through all its dimensions. Any other type is returned as it is. */
struct type *type_element(const struct type *type);
/* A direct member, or null. */
const struct member *type_member(const struct type *type, const char *name);
/* Finds the DIE of whatever the type declares under that name, such as a method or a static member. */
bool type_declares(const struct type *type, const char *name, Dwarf_Die *found);
/* Whether the type's name, which lacks namespaces, starts with `prefix`. */
bool type_is_named(const struct type *type, const char *prefix);
/* An enumerator, or null. The search starts at the index `hint`. */
const struct enumerator *type_enumerator(const struct type *type, const char *name, size_t hint);
/* The type as C would write it, such as "enemy *[4]". The caller frees it. */
char *type_describe(const struct type *type);
