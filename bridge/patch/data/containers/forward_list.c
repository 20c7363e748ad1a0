/* std::forward_list is a chain of nodes that ends in null. */
#include "patch/data/containers/containers.h"

const struct container_class std_forward_list[] = {
    {"_Fwd_list_base<", .nodes = {WIRE_CONTAINER_FORWARD_LIST, "_M_head", "_M_get_node"}},
    {0},
};
