#include "patch/data/containers/containers.h"

#include "base/memory.h"

#include <string.h>

/* The table. Each row names an array that NAME.c defines, which ends with a zeroed class. */
#define CONTAINERS(ROW)                                                                                                \
    ROW(std_aligned_buffer)                                                                                            \
    ROW(std_any)                                                                                                       \
    ROW(std_array)                                                                                                     \
    ROW(std_deque)                                                                                                     \
    ROW(std_forward_list)                                                                                              \
    ROW(std_function)                                                                                                  \
    ROW(std_hashtable)                                                                                                 \
    ROW(std_list)                                                                                                      \
    ROW(std_optional)                                                                                                  \
    ROW(std_queue)                                                                                                     \
    ROW(std_shared_ptr)                                                                                                \
    ROW(std_tree)                                                                                                      \
    ROW(std_unique_ptr)                                                                                                \
    ROW(std_variant)                                                                                                   \
    ROW(std_vector)

#define DECLARE(name) extern const struct container_class name[];
#define LIST(name) name,
CONTAINERS(DECLARE)
static const struct container_class *const containers[] = {CONTAINERS(LIST)};

static bool has_name(const struct type *type, const char *name) {
    return strchr("<_", name[strlen(name) - 1]) ? type_is_named(type, name) : string_equal(type->name, name);
}

const struct container_class *container_class_of(const struct type *type) {
    static const struct container_class none;
    for (size_t i = 0; type->name && i < sizeof containers / sizeof *containers; i++)
        for (const struct container_class *class = containers[i]; class->name; class ++)
            if (has_name(type, class->name))
                return class;
    return &none;
}

bool containers_describe(struct conversions *conversions, struct conversion *conversion) {
    const struct container_class *class = container_class_of(conversion->old);
    return class->describe && class->describe(conversions, conversion);
}

void containers_check(struct conversions *conversions, struct conversion *conversion) {
    const struct type *old = conversion->old;
    const struct container_class *class = container_class_of(old);
    struct member head;
    if (class->nodes.kind && conversion->wire.kind == WIRE_TYPE_STRUCT &&
        container_find_member(old, class->nodes.head, &head)) {
        conversion->wire.container.kind = class->nodes.kind;
        conversion->wire.container.head_offset = (uint32_t)head.offset;
    }
    if (class->check)
        class->check(conversions, conversion);
    /* Each container of nodes keeps its links in a base class with such a name. A node is never an array of links. */
    if (type_is_named(old, "_") && string_ends_with(old->name, "_node_base"))
        conversion->wire.flags |= WIRE_NODE_LINKS | WIRE_OPEN_ENDED;
}

static struct type *node_of(struct changes *changes, const struct type *type) {
    const char *name = container_class_of(type)->nodes.method;
    Dwarf_Die method;
    return name && type_declares(type, name, &method) ? changes_type_beside(changes, type, &method)->target : NULL;
}

void containers_resolve_nodes(struct conversions *conversions, struct conversion *conversion) {
    struct type *old = node_of(conversions->changes, conversion->old),
                *new = node_of(conversions->changes, conversion->new);
    conversion->wire.container.node =
        old ? conversions_get_target(conversions, old, new ? new : old)->index : WIRE_NO_TYPE;
}

bool container_find_member(const struct type *type, const char *name, struct member *found) {
    const struct member *own = type_member(type, name);
    if (own)
        *found = *own;
    for (const struct member *part = type->members; !own && part < type->members + type->member_count; part++) {
        if (part->type->kind == TYPE_STRUCT && type_is_named(part->type, "_") &&
            container_find_member(part->type, name, found)) {
            found->offset += part->offset;
            return true;
        }
    }
    return own != NULL;
}

struct type *container_member_type(const struct type *type, const char *name) {
    const struct member *member = type ? type_member(type, name) : NULL;
    return member ? member->type : NULL;
}

/* Whether the type loses a member that needs a destructor. That member is destroyed where it is, so the rest has to
 * move away. */
static bool loses_member(const struct type *old, const struct type *new) {
    for (const struct member *member = old->members; member < old->members + old->member_count; member++) {
        const struct member *kept = type_member(new, member->name);
        if (member->type->cpp.is_nontrivial && (!kept || loses_member(member->type, kept->type)))
            return true;
    }
    return old->kind == TYPE_ARRAY && new->kind == TYPE_ARRAY &&loses_member(old->target, new->target);
}

bool container_objects_move(struct changes *changes, struct type *type, bool derived_too) {
    uint64_t id = changes_identify(changes, type);
    for (size_t i = 0; i < changes->changed.count; i++) {
        const struct change *change = changes->changed.items[i];
        if ((change->old->size != change->new->size || loses_member(change->old, change->new)) &&
            (derived_too ? changes_derives_from(changes, change->old, id)
                         : changes_identify(changes, change->old) == id))
            return true;
    }
    return false;
}
