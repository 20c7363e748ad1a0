/* std::optional holds its value in a union, beside a flag that says whether there is one. */
#include "patch/data/containers/containers.h"

#include "patch/data/containers/alternatives.h"

/* The value is in a union named _M_payload, which is the first part of a struct of the same name. */
static struct type *value_of_optional(const struct type *type) {
    struct member outer, inner;
    return container_find_member(type, "_M_payload", &outer) && container_find_member(outer.type, "_M_payload", &inner)
               ? container_member_type(inner.type, "_M_value")
               : NULL;
}

static bool describe(struct conversions *conversions, struct conversion *conversion) {
    struct wire_field_list fields = {0};
    struct type *old = value_of_optional(conversion->old), *new = value_of_optional(conversion->new);
    if (!old || !new || !alternatives_keep_tag(conversions, conversion, "_M_engaged", &fields))
        return false;
    alternatives_add(conversions, conversion, conversions_get(conversions, old, new), true, 0, &fields);
    alternatives_finish(conversions, conversion, &fields);
    return true;
}

const struct container_class std_optional[] = {
    {"optional<", .describe = describe, .zeros_are_empty = true, .holds_argument = true},
    {0},
};
