/* Where libstdc++ keeps objects behind a type that doesn't show them.
 *
 * A wrapper has raw bytes or a union, and perhaps a tag that says what is in there: std::optional a flag, std::variant
 * an index, std::function and std::any the address of a function. It is described as a struct of those alternatives.
 * A container of nodes links them by pointers to their base, so its row names the type of a whole node. */
#include "patch/data/pairs.h"

#include "base/memory.h"
#include "patch/data/erased.h"

/* A member by name, also in a base or in one of the library's own parts, with its offset in the whole. */
static bool find_part(const struct type *type, const char *name, struct member *found) {
    const struct member *own = type_member(type, name);
    if (own)
        *found = *own;
    for (const struct member *part = type->members; !own && part < type->members + type->member_count; part++) {
        if (part->type->kind == TYPE_STRUCT && type_is_named(part->type, "_") && find_part(part->type, name, found)) {
            found->offset += part->offset;
            return true;
        }
    }
    return own != NULL;
}

static void refuse_because(struct pair *pair, const char *obstacle) {
    pair->row.flags |= WIRE_CHANGED | WIRE_UNCONVERTIBLE;
    pair->obstacle = obstacle;
}

/* ---- Wrappers ---- */

static bool describe_raw_storage(struct pairs *pairs, struct pair *pair) {
    if (!pair->old->argument || !pair->new->argument)
        return false;
    const struct pair *element = pairs_get(pairs, pair->old->argument, pair->new->argument);
    if (element->row.old.size != pair->old->size || element->row.new.size != pair->new->size)
        return false;
    struct wire_field_list fields = {0};
    pairs_keep_field(pairs, pair, (struct wire_field){.type = element->index}, &fields);
    pairs_store_fields(pairs, pair, &fields);
    return true;
}

static void keep_member(struct pairs *pairs, struct pair *pair, const struct member *old, const struct member *new,
                        struct wire_field_list *fields) {
    struct wire_field field = {
        .type = pairs_get(pairs, old->type, new->type)->index, .old_offset = old->offset, .new_offset = new->offset};
    pairs_keep_field(pairs, pair, field, fields);
}

static bool keep_tag(struct pairs *pairs, struct pair *pair, const char *name, struct wire_field_list *fields) {
    struct member old, new;
    if (!find_part(pair->old, name, &old) || !find_part(pair->new, name, &new) || old.type->size > sizeof(uint64_t))
        return false;
    keep_member(pairs, pair, &old, &new, fields);
    pair->row.tag.offset = (uint32_t)old.offset;
    pair->row.tag.size = (uint32_t)old.type->size;
    return true;
}

static struct wire_field alternative(const struct pair *contents, uint64_t tag, uint64_t offset) {
    return (struct wire_field){.type = contents->index,
                               .hints = WIRE_HINT_ALTERNATIVE,
                               .tag = tag,
                               .old_offset = offset,
                               .new_offset = offset};
}

static struct type *type_of_member(const struct type *type, const char *name) {
    const struct member *member = type ? type_member(type, name) : NULL;
    return member ? member->type : NULL;
}

/* The value is in a union named _M_payload, which is the first part of a struct of the same name. */
static struct type *value_of_optional(const struct type *type) {
    struct member outer, inner;
    return find_part(type, "_M_payload", &outer) && find_part(outer.type, "_M_payload", &inner)
               ? type_of_member(inner.type, "_M_value")
               : NULL;
}

static bool list_optional(struct pairs *pairs, struct pair *pair, struct wire_field_list *fields) {
    struct type *old = value_of_optional(pair->old), *new = value_of_optional(pair->new);
    if (!old || !new || !keep_tag(pairs, pair, "_M_engaged", fields))
        return false;
    pairs_keep_field(pairs, pair, alternative(pairs_get(pairs, old, new), true, 0), fields);
    return true;
}

/* A variant's union holds its first alternative, or a union of the rest. */
static struct type *first_alternative(const struct type *alternatives) {
    struct type *type = type_of_member(type_of_member(alternatives, "_M_first"), "_M_storage");
    return type && type_is_named(type, "__aligned_") && type->argument ? type->argument : type;
}

static bool list_variant(struct pairs *pairs, struct pair *pair, struct wire_field_list *fields) {
    struct member old, new;
    if (!find_part(pair->old, "_M_u", &old) || !find_part(pair->new, "_M_u", &new) || !first_alternative(old.type) ||
        !keep_tag(pairs, pair, "_M_index", fields))
        return false;
    struct type *was;
    for (uint64_t index = 0; (was = first_alternative(old.type)); index++) {
        struct type *becomes = first_alternative(new.type);
        if (!becomes || changes_identify(pairs->changes, was) != changes_identify(pairs->changes, becomes)) {
            refuse_because(pair, "a std::variant, which can gain alternatives only at its end");
            becomes = was;
        }
        pairs_keep_field(pairs, pair, alternative(pairs_get(pairs, was, becomes), index, 0), fields);
        old.type = type_of_member(old.type, "_M_rest");
        new.type = type_of_member(new.type, "_M_rest");
    }
    return true;
}

/* The union stays, for the objects whose types are not known. An object that lies in the union itself can't change,
 * which old_code_find() sees to. */
static bool list_erased(struct pairs *pairs, struct pair *pair, bool is_any, struct wire_field_list *fields) {
    const struct member *storage = type_member(pair->old, is_any ? "_M_storage" : "_M_functor");
    if (!storage || pair->old->member_count != 2 || pair->old->size != pair->new->size ||
        !keep_tag(pairs, pair, "_M_manager", fields))
        return false;
    keep_member(pairs, pair, storage, storage, fields);
    for (size_t i = 0; i < pairs->erased.count; i++) {
        struct erased *erased = pairs->erased.items[i];
        if (erased->is_in_any != is_any || (erased->is_inside && erased->type->size > storage->type->size))
            continue;
        struct pair *contents = pairs_get_erased(pairs, erased->is_inside ? erased->type : &erased->pointer);
        contents->keeps_target |= !erased->is_inside && erased_is_lambda(erased->type);
        if (contents->row.flags & WIRE_HAS_POINTERS && !pair_is_changed(contents))
            pairs_keep_field(pairs, pair, alternative(contents, erased->manager, storage->offset), fields);
    }
    return true;
}

bool pairs_describe_wrapper(struct pairs *pairs, struct pair *pair) {
    const struct type *old = pair->old;
    if (type_is_named(old, "__aligned_"))
        return describe_raw_storage(pairs, pair);
    struct wire_field_list fields = {0};
    bool is_any = string_equal(old->name, "any");
    bool is_wrapper =
        (type_is_named(old, "optional<") && list_optional(pairs, pair, &fields)) ||
        (type_is_named(old, "variant<") && list_variant(pairs, pair, &fields)) ||
        ((is_any || string_equal(old->name, "_Function_base")) && list_erased(pairs, pair, is_any, &fields));
    if (!is_wrapper)
        return false;
    pairs_store_fields(pairs, pair, &fields);
    if (pair_is_changed(pair) && pair->old == pair->new)
        pair->row.flags |= WIRE_UNCONVERTIBLE;
    return true;
}

/* ---- Containers ---- */

static const struct container {
    const char *name, *head;
    const char *method; /* that returns a pointer to a node */
    enum wire_container_kind chain;
    bool has_keys;
} containers[] = {
    {"_Rb_tree<", "_M_header", "_M_get_node", WIRE_CONTAINER_TREE, true},
    {"_Hashtable<", "_M_before_begin", "_M_begin", WIRE_CONTAINER_FORWARD_LIST, true},
    {"_List_base<", "_M_node", "_M_get_node", WIRE_CONTAINER_LIST, false},
    {"_Fwd_list_base<", "_M_head", "_M_get_node", WIRE_CONTAINER_FORWARD_LIST, false},
};

static const struct container *find_container(const struct type *type) {
    for (size_t i = 0; i < sizeof containers / sizeof *containers; i++)
        if (type_is_named(type, containers[i].name))
            return &containers[i];
    return NULL;
}

static struct type *node_of(struct changes *changes, const struct type *type) {
    const struct container *container = find_container(type);
    Dwarf_Die method;
    return container && type_declares(type, container->method, &method)
               ? changes_type_beside(changes, type, &method)->target
               : NULL;
}

void pairs_resolve_nodes(struct pairs *pairs, struct pair *pair) {
    struct type *old = node_of(pairs->changes, pair->old), *new = node_of(pairs->changes, pair->new);
    pair->row.container.node = old ? pairs_get_target(pairs, old, new ? new : old)->index : WIRE_NO_TYPE;
}

/* Whether the type loses a member that is destroyed where it is, while the rest moves on. */
static bool loses_member(const struct type *old, const struct type *new) {
    for (const struct member *member = old->members; member < old->members + old->member_count; member++) {
        const struct member *kept = type_member(new, member->name);
        if (member->type->managed && (!kept || loses_member(member->type, kept->type)))
            return true;
    }
    return old->kind == TYPE_ARRAY && new->kind == TYPE_ARRAY &&loses_member(old->target, new->target);
}

/* Whether the edit gives other addresses to objects of this class, or perhaps of one derived from it. */
static bool is_moved(struct changes *changes, struct type *type, bool derived_too) {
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

static bool keeps_order(const struct pairs *pairs, const struct wire_type *number) {
    const struct wire_value *values = pairs->values.items;
    for (uint32_t i = number->first; i < number->first + number->count; i++)
        for (uint32_t j = number->first; j < number->first + number->count; j++)
            if (!values[i].removed && !values[j].removed && values[i].old_value < values[j].old_value &&
                values[i].new_value >= values[j].new_value)
                return false;
    return number->count || (number->old.number == number->new.number && number->old.size <= number->new.size);
}

/* Whether a number in a key gets another value, or for a tree, another rank. */
static bool is_upset(const struct pairs *pairs, const struct pair *key, bool is_tree) {
    if (!pair_is_changed(key))
        return false;
    if (key->row.kind == WIRE_TYPE_NUMBER)
        return !is_tree || !keeps_order(pairs, &key->row);
    const struct wire_field *fields = pairs->fields.items;
    for (uint32_t i = key->row.first; key->row.kind == WIRE_TYPE_STRUCT && i < key->row.first + key->row.count; i++)
        if (fields[i].state == WIRE_FIELD_REMOVED || is_upset(pairs, pairs->all.items[fields[i].type], is_tree))
            return true;
    return key->row.kind == WIRE_TYPE_ARRAY && is_upset(pairs, key->target, is_tree);
}

static bool has_moving_address(struct changes *changes, struct type *key) {
    if (key->kind == TYPE_POINTER)
        return is_moved(changes, key->target, true);
    return key->argument && (type_is_named(key, "shared_ptr<") || type_is_named(key, "unique_ptr<")) &&
           is_moved(changes, key->argument, true);
}

/* A key that owns memory might hold the container itself, whose pair is not finished yet. */
static void weigh_keys(struct pairs *pairs, struct pair *pair) {
    struct type *old = pair->old->argument, *new = pair->new->argument;
    if (old && has_moving_address(pairs->changes, old))
        refuse_because(pair, "a set or a map, whose keys are addresses that would change");
    else if (old && new && !old->managed &&
             is_upset(pairs, pairs_get(pairs, old, new), pair->row.container.kind == WIRE_CONTAINER_TREE))
        refuse_because(pair, "a set or a map, which would no longer find its keys");
}

void pairs_weigh_container(struct pairs *pairs, struct pair *pair) {
    const struct type *old = pair->old;
    const struct container *container = find_container(old);
    struct member head;
    if (container && pair->row.kind == WIRE_TYPE_STRUCT && find_part(old, container->head, &head)) {
        pair->row.container.kind = container->chain;
        pair->row.container.head_offset = (uint32_t)head.offset;
    }
    if (container && container->has_keys)
        weigh_keys(pairs, pair);
    else if (type_is_named(old, "_Deque_base<") && old->argument && is_moved(pairs->changes, old->argument, false))
        refuse_because(pair, "a std::deque, whose elements can't move");
    else if (type_is_named(old, "_Sp_counted_ptr_inplace<"))
        pair->row.flags |= WIRE_SHARED_PTR_BLOCK;
    else if (type_is_named(old, "_") && string_ends_with(old->name, "_node_base"))
        pair->row.flags |= WIRE_NODE_LINKS | WIRE_OPEN_ENDED; /* a node is never an array of its links */
    else if (type_is_named(old, "function<") && type_member(old, "_M_invoker") &&
             !string_equal(old->name, pair->new->name))
        pair->row.flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
}
