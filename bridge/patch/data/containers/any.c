/* std::any holds a small object in `_M_storage`, or else a pointer to it. managers.h tells the object's type. */
#include "patch/data/containers/containers.h"

#include "patch/data/containers/alternatives.h"

static bool describe(struct conversions *conversions, struct conversion *conversion) {
    return alternatives_describe_managed(conversions, conversion, "_M_storage", true);
}

const struct container_class std_any[] = {
    {"any", .describe = describe},
    {0},
};
