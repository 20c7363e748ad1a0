/* Turns an old type and a new one into a row of the runtime's table of types, with the rows that it needs. */
#pragma once

#include "base/buffer.h"
#include "patch/data/containers/managers.h"
#include "patch/data/hooks.h"
#include "wire/migration.h"

struct conversion {
    struct type *old, *new;
    uint32_t index;
    struct wire_type wire;
    struct conversion *target;       /* of a pointer, once conversions_resolve() has run; an array's element */
    struct conversion *changed_part; /* the part that changed, if the type itself was not edited */
    const char *obstacle; /* what it is and why it is immovable, as in "a std::deque, whose ..."; may be null */
    const struct type *storage_for; /* of an array of bytes: the changed struct whose size it follows, or null */

    /* Private. */
    struct conversion *sibling; /* another pair with the same old type */
    bool keeps_target;          /* a pointer to a lambda, whose type goes with its code and not with its name */
};
DEFINE_MAP(conversion_by_number, uint64_t, struct conversion *);
DEFINE_LIST(conversion_list, struct conversion *);
DEFINE_MAP(conversion_map, const char *, struct conversion *);
DEFINE_LIST(wire_value_list, struct wire_value);
DEFINE_LIST(wire_field_list, struct wire_field);

struct conversions {
    struct changes *changes;
    struct conversion_list all; /* in the table's order */
    struct wire_field_list fields;
    struct wire_value_list values;
    struct buffer names;
    struct hooks hooks;
    struct manager_list managers;

    /* Private. */
    struct conversion_by_number by_old, added;
    size_t resolved;
    unsigned depth;
};

void conversions_init(struct conversions *conversions, struct changes *changes);
void conversions_deinit(struct conversions *conversions);

/* For an object that has the old type and gets the new. Pass an old type twice to learn what becomes of it. */
struct conversion *conversions_get(struct conversions *conversions, struct type *old, struct type *new);
/* For what a pointer to the old type points at. */
struct conversion *conversions_get_target(struct conversions *conversions, struct type *old, struct type *new);
/* For an object that a std::function or a std::any holds. */
struct conversion *conversions_get_managed(struct conversions *conversions, struct type *type);
/* Adds the rows for all that the pointers so far lead to. */
void conversions_resolve(struct conversions *conversions);

/* For a field that the edit adds, which has no old value. It only tells where GRAFT_DEFAULTS() apply. */
struct conversion *conversions_get_added(struct conversions *conversions, struct type *type);
/* For a member of `size` bytes whose class no debug info describes. Its bytes are copied as they are. */
struct conversion *conversions_get_raw(struct conversions *conversions, struct type *type, uint64_t size);

/* Makes any live object of the type refuse the edit. `obstacle` is as in struct conversion. */
void conversion_forbid(struct conversion *conversion, const char *obstacle);

/* Whether copying an object's bytes is not enough. */
static inline bool conversion_is_changed(const struct conversion *conversion) {
    return conversion->wire.flags & WIRE_CHANGED;
}
