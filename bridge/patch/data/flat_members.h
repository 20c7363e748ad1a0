/* The parts of a struct that are compared with those of its other version. */
#pragma once

#include "patch/data/changes.h"

struct flat_member {
    struct member member;   /* its offset is from the start of the whole */
    struct type *owner;     /* the class that declares it, */
    uint64_t owner_offset;  /* and where that is */
    bool is_flattened_base; /* a base whose members follow it, as parts of their own */
    uint64_t room;          /* up to the next member or the owner's end; 0 if that is not known */
};
DEFINE_LIST(flat_member_list, struct flat_member);

/* Whether a C++ class gains, loses or reorders bases or a vptr, or a member moves between it and a base. Then its bases
 * can't be converted one by one. False for the C++ library's classes, and for those with virtual bases. */
bool class_hierarchy_is_edited(struct changes *changes, struct type *old, struct type *new);
/* Appends a struct flat_member for each member, and for each member of an anonymous struct. With `changes`, the same
 * goes for the members of bases, and vptrs are left out. */
void flat_members_list(struct changes *changes, struct type *type, bool is_new, struct flat_member_list *parts);
/* Its one byte may be shared with another member. */
bool is_empty_class(const struct type *type);
bool member_is_vptr(const struct member *member);
