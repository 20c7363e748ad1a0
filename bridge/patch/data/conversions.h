/* A conversion says how an object in a type's old layout becomes one in the new layout. Each is a row of the table of
 * types that the runtime gets (wire/migration.h). A type that doesn't change has one too, because the runtime follows
 * the pointers in it.
 *
 * A conversion that can't be done is no error here. It is only marked, and refuses the edit if the runtime meets an
 * object that needs it. */
#pragma once

#include "base/buffer.h"
#include "patch/data/containers/managers.h"
#include "patch/data/hooks.h"
#include "wire/migration.h"

struct conversion {
    struct type *old, *new;
    uint32_t index;
    struct wire_type wire;
    struct conversion *target;       /* an array's element, or after conversions_resolve() a pointer's target */
    struct conversion *changed_part; /* the first member or element that changes, or null */
    const char *obstacle;            /* why it can't be done, as in "a std::deque, whose ..."; may be null */
    const struct type *storage_for;  /* of an array of bytes: a changed struct whose size it follows, or null */

    /* Private. */
    struct conversion *sibling; /* another conversion from the same old type */
    bool keeps_target;          /* it points at a lambda, whose type belongs to its code and has no successor */
};
DEFINE_MAP(conversion_by_number, uint64_t, struct conversion *);
DEFINE_LIST(conversion_list, struct conversion *);
DEFINE_MAP(conversion_map, const char *, struct conversion *);
DEFINE_LIST(wire_value_list, struct wire_value);
DEFINE_LIST(wire_field_list, struct wire_field);

/* All the conversions of one migration, with the tables that they refer to. */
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

/* The conversion of an object from the old type to the new. Pass an old type twice to learn what the edit does to
 * it. */
struct conversion *conversions_get(struct conversions *conversions, struct type *old, struct type *new);
/* The same for what a pointer points at. Void, functions and unknown types give the row WIRE_NO_TYPE. */
struct conversion *conversions_get_target(struct conversions *conversions, struct type *old, struct type *new);
/* The same for an object that a std::function or a std::any holds. */
struct conversion *conversions_get_managed(struct conversions *conversions, struct type *type);
/* Adds the conversions of all that the pointers so far lead to. They come last, because types may point at each
 * other. */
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
