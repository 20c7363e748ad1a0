/* __aligned_buffer and __aligned_membuf are the raw bytes in which a node or a std::variant holds one object. The
 * template argument gives the type of that object. */
#include "patch/data/containers/containers.h"

#include "patch/data/struct_conversion.h"

static bool describe(struct conversions *conversions, struct conversion *conversion) {
    if (!conversion->old->cpp.argument || !conversion->new->cpp.argument)
        return false;
    const struct conversion *element =
        conversions_get(conversions, conversion->old->cpp.argument, conversion->new->cpp.argument);
    if (element->wire.old.size != conversion->old->size || element->wire.new.size != conversion->new->size)
        return false;
    struct wire_field_list fields = {0};
    struct_conversion_keep_field(conversions, conversion, (struct wire_field){.type = element->index}, &fields);
    struct_conversion_set_fields(conversions, conversion, &fields);
    return true;
}

const struct container_class std_aligned_buffer[] = {
    {"__aligned_", .describe = describe},
    {0},
};
