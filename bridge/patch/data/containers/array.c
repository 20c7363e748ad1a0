/* std::array is a struct with an array in it, and needs nothing special to be converted. */
#include "patch/data/containers/containers.h"

const struct container_class std_array[] = {
    {"array<", .holds_argument = true},
    {0},
};
