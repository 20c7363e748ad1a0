/* std::list is a ring of nodes, linked both ways, with its head inside the list object. */
#include "patch/data/containers/containers.h"

const struct container_class std_list[] = {
    {"list<", .holds_argument = true},
    {"_List_base<", .nodes = {WIRE_CONTAINER_LIST, "_M_node", "_M_get_node"}},
    {0},
};
