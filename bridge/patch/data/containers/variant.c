/* std::variant holds one of its alternatives in nested unions, beside the index of that alternative. The index is not
 * converted, so each alternative must keep its position. */
#include "patch/data/containers/containers.h"

#include "patch/data/containers/alternatives.h"

/* A variant's union holds its first alternative, or a union of the rest. */
static struct type *first_alternative(const struct type *alternatives) {
    struct type *type = container_member_type(container_member_type(alternatives, "_M_first"), "_M_storage");
    return type && type_is_named(type, "__aligned_") && type->cpp.argument ? type->cpp.argument : type;
}

static bool describe(struct conversions *conversions, struct conversion *conversion) {
    struct wire_field_list fields = {0};
    struct member old, new;
    if (!container_find_member(conversion->old, "_M_u", &old) ||
        !container_find_member(conversion->new, "_M_u", &new) || !first_alternative(old.type) ||
        !alternatives_keep_tag(conversions, conversion, "_M_index", &fields))
        return false;
    struct type *was;
    for (uint64_t index = 0; (was = first_alternative(old.type)); index++) {
        struct type *becomes = first_alternative(new.type);
        if (!becomes ||
            changes_identify(conversions->changes, was) != changes_identify(conversions->changes, becomes)) {
            conversion_forbid(conversion, "a std::variant, which can gain alternatives only at its end");
            becomes = was;
        }
        alternatives_add(conversions, conversion, conversions_get(conversions, was, becomes), index, 0, &fields);
        old.type = container_member_type(old.type, "_M_rest");
        new.type = container_member_type(new.type, "_M_rest");
    }
    alternatives_finish(conversions, conversion, &fields);
    return true;
}

const struct container_class std_variant[] = {
    {"variant<", .describe = describe},
    {0},
};
