/* Turns an old type and a new one into a row of the runtime's table of types, with the rows that it needs. */
#pragma once

#include "base/buffer.h"
#include "patch/data/erased.h"
#include "patch/data/parts.h"
#include "wire/migration.h"

struct pair {
    struct type *old, *new;
    uint32_t index;
    struct wire_type row;
    struct pair *target;         /* of a pointer, once pairs_resolve() has run; an array's element */
    struct pair *culprit;        /* the part that changed, if the type itself was not edited */
    const char *obstacle;        /* what it is and why it is immovable, as in "a std::deque, whose ..."; may be null */
    const struct type *room_for; /* of an array of bytes: the changed struct whose size it follows, or null */

    /* Private. */
    struct pair *sibling; /* another pair with the same old type */
    bool keeps_target;    /* a pointer to a lambda, whose type goes with its code and not with its name */
};
DEFINE_MAP(pair_by_number, uint64_t, struct pair *);
DEFINE_LIST(pair_list, struct pair *);
DEFINE_MAP(pair_map, const char *, struct pair *);
DEFINE_LIST(wire_value_list, struct wire_value);
DEFINE_LIST(wire_field_list, struct wire_field);

struct pairs {
    struct changes *changes;
    struct pair_list all; /* in the table's order */
    struct wire_field_list fields;
    struct wire_value_list values;
    struct buffer names;
    struct definition_by_number defaults,
        callbacks; /* changes_identify() -> the definition that GRAFT_DEFAULTS or GRAFT_CONVERT made */
    struct definition_by_number helpers; /* helper_key() -> the definition that constructs or destroys a member */
    struct erased_list erased;

    /* Private. */
    struct pair_by_number by_old, blanks;
    size_t resolved;
    unsigned depth;
};

void pairs_init(struct pairs *pairs, struct changes *changes);
void pairs_deinit(struct pairs *pairs);

/* For an object that has the old type and gets the new. Pass an old type twice to learn what becomes of it. */
struct pair *pairs_get(struct pairs *pairs, struct type *old, struct type *new);
/* For what a pointer to the old type points at. */
struct pair *pairs_get_target(struct pairs *pairs, struct type *old, struct type *new);
/* For an object that a std::function or a std::any holds. */
struct pair *pairs_get_erased(struct pairs *pairs, struct type *type);
/* Adds the rows for all that the pointers so far lead to. */
void pairs_resolve(struct pairs *pairs);

/* The wire_hint flags for a pointer of this name in `holder`, which may be null. */
unsigned pairs_hints(const char *name, const struct type *holder);

/* ---- Between the files named pairs*.c ---- */

/* For a new field, which has no past. */
struct pair *pairs_get_blank(struct pairs *pairs, struct type *type);
/* For a member of a class that no debug info describes, which stays as it is. */
struct pair *pairs_get_raw(struct pairs *pairs, struct type *type, uint64_t size);
void pairs_describe_struct(struct pairs *pairs, struct pair *pair);
void pairs_describe_union(struct pairs *pairs, struct pair *pair);
void pairs_describe_blank_struct(struct pairs *pairs, struct pair *pair);
/* Gives a field the hints and the helper that C++ calls for. Until the plan is written, `helper` is its key. */
void pairs_weigh_member(struct pairs *pairs, struct pair *pair, const struct part *part, struct wire_field *field);
/* Once the fields are known. */
void pairs_weigh_class(struct pairs *pairs, struct pair *pair, bool is_regrouped);
void pairs_describe_member_pointer(struct pairs *pairs, struct pair *pair);
/* Makes the pair a struct of these fields, and releases them. */
void pairs_store_fields(struct pairs *pairs, struct pair *pair, struct wire_field_list *fields);
/* Appends a field that is kept, and gives the pair the flags that follow from it. */
void pairs_keep_field(struct pairs *pairs, struct pair *pair, struct wire_field field, struct wire_field_list *fields);
/* False unless it is a class of the C++ library that holds an object in a union or in raw bytes. */
bool pairs_describe_wrapper(struct pairs *pairs, struct pair *pair);
/* Once the fields are known. */
void pairs_weigh_container(struct pairs *pairs, struct pair *pair);
void pairs_resolve_nodes(struct pairs *pairs, struct pair *pair);

static inline bool pair_is_changed(const struct pair *pair) {
    return pair->row.flags & WIRE_CHANGED;
}
