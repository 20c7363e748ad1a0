/* std::shared_ptr and std::weak_ptr. make_shared() puts the object into the block that has the counts, and a weak_ptr
 * keeps that block after the object has been destroyed. */
#include "patch/data/containers/containers.h"

static void mark_block(struct conversions *conversions, struct conversion *conversion) {
    (void)conversions;
    conversion->wire.flags |= WIRE_SHARED_PTR_BLOCK;
}

const struct container_class std_shared_ptr[] = {
    {"shared_ptr<", .zeros_are_empty = true, .is_owning_pointer = true},
    {"weak_ptr<", .zeros_are_empty = true},
    {"_Sp_counted_ptr_inplace<", .check = mark_block},
    {0},
};
