#include "patch/data/containers/keys.h"

#include "patch/data/containers/containers.h"

static bool keeps_order(const struct conversions *conversions, const struct wire_type *number) {
    const struct wire_value *values = conversions->values.items;
    for (uint32_t i = number->first; i < number->first + number->count; i++)
        for (uint32_t j = number->first; j < number->first + number->count; j++)
            if (!values[i].removed && !values[j].removed && values[i].old_value < values[j].old_value &&
                values[i].new_value >= values[j].new_value)
                return false;
    return number->count || (number->old.number == number->new.number && number->old.size <= number->new.size);
}

/* Whether a number in a key gets another value, or for a tree, another rank. */
static bool key_changes(const struct conversions *conversions, const struct conversion *key, bool is_tree) {
    if (!conversion_is_changed(key))
        return false;
    if (key->wire.kind == WIRE_TYPE_NUMBER)
        return !is_tree || !keeps_order(conversions, &key->wire);
    const struct wire_field *fields = conversions->fields.items;
    for (uint32_t i = key->wire.first; key->wire.kind == WIRE_TYPE_STRUCT && i < key->wire.first + key->wire.count; i++)
        if (fields[i].state == WIRE_FIELD_REMOVED ||
            key_changes(conversions, conversions->all.items[fields[i].type], is_tree))
            return true;
    return key->wire.kind == WIRE_TYPE_ARRAY && key_changes(conversions, key->target, is_tree);
}

static bool has_moving_address(struct changes *changes, struct type *key) {
    if (key->kind == TYPE_POINTER)
        return container_objects_move(changes, key->target, true);
    return key->cpp.argument && container_class_of(key)->is_owning_pointer &&
           container_objects_move(changes, key->cpp.argument, true);
}

/* A key with a destructor is not looked into: it might hold the container itself, whose conversion is not finished
 * yet. */
void keys_check(struct conversions *conversions, struct conversion *conversion) {
    struct type *old = conversion->old->cpp.argument, *new = conversion->new->cpp.argument;
    if (old && has_moving_address(conversions->changes, old))
        conversion_forbid(conversion, "a set or a map, whose keys are addresses that would change");
    else if (old && new && !old->cpp.is_nontrivial &&
             key_changes(conversions, conversions_get(conversions, old, new),
                         conversion->wire.container.kind == WIRE_CONTAINER_TREE))
        conversion_forbid(conversion, "a set or a map, which would no longer find its keys");
}
