/* Finds the nodes of a C++ list, tree or hash table. */
#pragma once

#include "data/migration.h"

typedef void node_visitor(void *user, struct region *block, const struct wire_type *node);

/* Calls `visit` for each block that is a node of the container at `start`. */
void container_each_node(const struct migration *migration, const struct wire_type *container, uint64_t start,
                         node_visitor *visit, void *user);
