/* std::deque derives the number of elements in each of its blocks from their size. So the elements can be converted in
 * place, but can't change their size. */
#include "patch/data/containers/containers.h"

static void check(struct conversions *conversions, struct conversion *conversion) {
    struct type *element = conversion->old->cpp.argument;
    if (element && container_objects_move(conversions->changes, element, false))
        conversion_forbid(conversion, "a std::deque, whose elements can't move");
}

const struct container_class std_deque[] = {
    {"deque<", .holds_argument = true},
    {"_Deque_base<", .check = check},
    {0},
};
