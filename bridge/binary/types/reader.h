/* Reads types from DWARF. Reading never fails: what can't be understood, or nests too deeply, is TYPE_OPAQUE. */
#pragma once

#include "binary/types/type.h"

/* Owns the types read through it, one for each DIE. It must not outlive their debug info. Zeroed, it is empty. */
struct types {
    struct type_by_number by_die;
    struct type_list all;
    struct type_list unread; /* those whose targets, parameters or template arguments are still to be read */
};

/* The type that a type's DIE describes. Given a function's DIE, its signature. */
struct type *types_read(struct types *types, Dwarf_Die *die);
/* The type of a variable, parameter or member, or a function's result; void if it has none. */
struct type *types_of(struct types *types, Dwarf_Die *die);
/* For a variable of `size` bytes whose type is an array with no bound, as g++ describes a template's static member:
 * that array with its bound. Any other type is returned as it is. */
struct type *types_bound(struct types *types, struct type *type, uint64_t size);
void types_deinit(struct types *types);
