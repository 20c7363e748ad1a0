/* Matches the members of an edited struct or union, or the enumerators of an enum, with those of its old version. A new
 * member keeps the values of the old one that it is matched with. */
#pragma once

#include "patch/data/flat_members.h"

#define MATCH_NONE SIZE_MAX

struct matching {
    struct flat_member *old, *new; /* of structs and unions */
    bool flattens_bases;           /* see flat_members.h */
    size_t old_count, new_count;
    size_t *successor;   /* for each old one, an index among the new or MATCH_NONE */
    size_t *predecessor; /* the reverse */
    const char **old_names, **new_names;
};

/* Both are structs or unions, or both are enums. */
void matching_init(struct matching *matching, struct changes *changes, struct type *old, struct type *new);
void matching_deinit(struct matching *matching);
/* `old` is an index among the old members. */
bool matching_is_rename(const struct matching *matching, size_t old);
