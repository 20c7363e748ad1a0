/* std::vector has plain pointers to its elements, which the runtime follows like any others. pointer_hints.c marks
 * `_M_finish`, so that the spare capacity behind it is not taken for elements. */
#include "patch/data/containers/containers.h"

const struct container_class std_vector[] = {
    {"vector<", .zeros_are_empty = true, .holds_argument = true},
    {0},
};
