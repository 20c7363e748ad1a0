/* The red-black tree behind std::map, std::set and their multi variants. */
#include "patch/data/containers/containers.h"

#include "patch/data/containers/keys.h"

const struct container_class std_tree[] = {
    {"_Rb_tree<", .check = keys_check, .nodes = {WIRE_CONTAINER_TREE, "_M_header", "_M_get_node"}},
    {0},
};
