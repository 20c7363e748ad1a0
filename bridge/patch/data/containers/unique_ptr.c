/* std::unique_ptr has a plain pointer in it, which the runtime follows like any other. */
#include "patch/data/containers/containers.h"

const struct container_class std_unique_ptr[] = {
    {"unique_ptr<", .zeros_are_empty = true, .is_owning_pointer = true},
    {0},
};
