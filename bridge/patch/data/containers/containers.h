/* What Graft knows of the containers of libstdc++. Most of a container is converted like any struct, from its debug
 * info. But debug info doesn't show that the links of a list lead to whole nodes, what lies in the bytes of a
 * std::optional, or that a map depends on the values of its keys. Each container has a file here that says such things.
 *
 * To add one, write NAME.c with an array `std_NAME` (list.c and optional.c are examples), and add NAME to the table in
 * containers.c. The runtime changes only if the nodes are linked in a way that enum wire_container_kind lacks. */
#pragma once

#include "patch/data/conversions.h"

/* One of the classes that make up a container, such as std::list or its base _List_base. All but the name may be zero.
 * `nodes` belongs on the class that itself declares `nodes.method`. */
struct container_class {
    const char *name; /* without namespaces. One that ends in < or _ stands for all names that start so. */
    /* Lists the fields in place of the class's own members. If it returns false, the members are used after all. */
    bool (*describe)(struct conversions *conversions, struct conversion *conversion);
    /* Runs after the class's own members have been listed. It may add flags, or call conversion_forbid(). */
    void (*check)(struct conversions *conversions, struct conversion *conversion);
    /* For a container that allocates a node for each element. */
    struct {
        enum wire_container_kind kind; /* how they are linked */
        const char *head;              /* the member at which the links start */
        const char *method;            /* any method that returns a pointer to a whole node, to learn that type */
    } nodes;
    bool zeros_are_empty;   /* an object whose bytes are all zero is valid, and empty */
    bool holds_argument;    /* its elements have the type of its first template argument */
    bool is_owning_pointer; /* it points at an object of that type, and is compared and hashed by the address */
};

/* Never null: for a type that is not in the table, all is zero. */
const struct container_class *container_class_of(const struct type *type);

/* ---- The steps of a struct's conversion, in order ---- */

/* Returns true if the type is a container that has described itself. */
bool containers_describe(struct conversions *conversions, struct conversion *conversion);
/* Otherwise, call this once the fields are set. */
void containers_check(struct conversions *conversions, struct conversion *conversion);
/* Adds the conversion of a container's nodes. It comes last, because a node may hold the container's own type. */
void containers_resolve_nodes(struct conversions *conversions, struct conversion *conversion);

/* ---- For the containers' files ---- */

/* Finds a member by name, also inside the library's own bases and members. Its offset counts from `type`'s start. */
bool container_find_member(const struct type *type, const char *name, struct member *found);
/* The type of a direct member. Null if there is none, or if `type` is null. */
struct type *container_member_type(const struct type *type, const char *name);
/* Whether the edit gives other addresses to objects of this class, or with `derived_too` of one derived from it. */
bool container_objects_move(struct changes *changes, struct type *type, bool derived_too);
