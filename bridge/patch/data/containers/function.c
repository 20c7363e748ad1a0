/* std::function holds a small callable in `_M_functor`, or else a pointer to it. managers.h tells the callable's
 * type. */
#include "patch/data/containers/containers.h"

#include "base/memory.h"
#include "patch/data/containers/alternatives.h"

static bool describe(struct conversions *conversions, struct conversion *conversion) {
    return alternatives_describe_managed(conversions, conversion, "_M_functor", false);
}

/* A stored callable can't be called with another signature, so only an empty std::function can get one. */
static void check_signature(struct conversions *conversions, struct conversion *conversion) {
    (void)conversions;
    if (type_member(conversion->old, "_M_invoker") && !string_equal(conversion->old->name, conversion->new->name))
        conversion->wire.flags |= WIRE_CHANGED | WIRE_ONLY_IF_ZERO;
}

const struct container_class std_function[] = {
    {"function<", .check = check_signature, .zeros_are_empty = true},
    {"_Function_base", .describe = describe},
    {0},
};
