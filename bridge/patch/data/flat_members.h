/* Lists the members of a struct as they are compared with those of its other version. The members of an anonymous
 * struct count as the outer struct's own.
 *
 * A base class is usually one member, which is converted like any other object of its class. If the edit changes the
 * hierarchy itself, the bases are flattened too, so that a member is found by its name in whichever class declares
 * it. */
#pragma once

#include "patch/data/changes.h"

struct flat_member {
    struct member member;   /* its offset counts from the start of the outermost struct */
    struct type *owner;     /* the class that declares it */
    uint64_t owner_offset;  /* where that class lies in the outermost */
    bool is_flattened_base; /* its own members follow it in the list */
    uint64_t room;          /* of a member whose type is only declared: the bytes up to the next; or 0 */
};
DEFINE_LIST(flat_member_list, struct flat_member);

/* Whether a C++ class gains, loses or reorders bases or a vptr, or a member moves between it and a base. Always false
 * for the C++ library's classes, and for those with virtual bases. */
bool class_hierarchy_is_edited(struct changes *changes, struct type *old, struct type *new);
/* Appends the members of an old type, or with `is_new` of a new one. Unless `changes` is null, it flattens the bases
 * and leaves out vptrs. */
void flat_members_list(struct changes *changes, struct type *type, bool is_new, struct flat_member_list *parts);
/* An empty class has a size of 1, but may share that byte with another member. */
bool is_empty_class(const struct type *type);
bool member_is_vptr(const struct member *member);
