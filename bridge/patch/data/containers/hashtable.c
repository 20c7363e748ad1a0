/* The hash table behind std::unordered_map and std::unordered_set. All its nodes are on one chain, into which the
 * buckets point. */
#include "patch/data/containers/containers.h"

#include "patch/data/containers/keys.h"

const struct container_class std_hashtable[] = {
    {"_Hashtable<", .check = keys_check, .nodes = {WIRE_CONTAINER_FORWARD_LIST, "_M_before_begin", "_M_begin"}},
    {0},
};
