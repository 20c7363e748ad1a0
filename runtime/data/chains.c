/* Goes through the nodes of a C++ list, tree or hash table. The container may have been destroyed, or a thread may be
 * paused halfway through changing it, so a link counts only if it leads to a block of just the node's size that links
 * back. Whatever that misses stays without a type, and is doubted like any such block. */
#include "data/regions.h"
#include "data/run.h"
#include "wire/migration.h"

enum {
    PREVIOUS = 8,
    PARENT = 8,
    LEFT = 16,
    RIGHT = 24,
    TREE_DEPTH_LIMIT = 128, /* of a red-black tree that fills the address space */
};

struct chain {
    struct run *run;
    const struct wire_type *node;
    node_visitor *visit;
};

/* `links` is the size of those that will be read. */
static struct region *node_at(const struct chain *chain, uint64_t address, uint64_t links) {
    struct region *block = regions_find(&chain->run->blocks, address);
    return block && block->start == address && block->size == chain->node->old.size && block->size >= links &&
                   !(block->flags & (REGION_DECLARED | REGION_HOST))
               ? block
               : NULL;
}

/* Nothing links back here, so the nodes count only if they end as they should. */
static void visit_single(const struct chain *chain, uint64_t head) {
    uint64_t at = load_word(head);
    for (size_t left = chain->run->blocks.all.count; left && node_at(chain, at, 8); left--)
        at = load_word(at);
    for (at = at ? 0 : load_word(head); at; at = load_word(at))
        chain->visit(chain->run, node_at(chain, at, 8), chain->node);
}

static void visit_ring(const struct chain *chain, uint64_t head) {
    for (uint64_t last = head, at; (at = load_word(last)) != head; last = at) {
        struct region *block = node_at(chain, at, PREVIOUS + 8);
        if (!block || load_word(at + PREVIOUS) != last)
            return;
        chain->visit(chain->run, block, chain->node);
    }
}

static void visit_tree(const struct chain *chain, uint64_t parent, uint64_t at, int depth) {
    struct region *block = depth < TREE_DEPTH_LIMIT ? node_at(chain, at, RIGHT + 8) : NULL;
    if (!block || load_word(at + PARENT) != parent)
        return;
    chain->visit(chain->run, block, chain->node);
    visit_tree(chain, at, load_word(at + LEFT), depth + 1);
    if (load_word(at + RIGHT) != load_word(at + LEFT))
        visit_tree(chain, at, load_word(at + RIGHT), depth + 1);
}

void for_each_node(struct run *run, const struct wire_type *container, uint64_t start, node_visitor *visit) {
    const struct chain chain = {run, &run->types[container->container.node], visit};
    uint64_t head = start + container->container.head_offset;
    if (container->container.kind == WIRE_CONTAINER_FORWARD_LIST)
        visit_single(&chain, head);
    else if (container->container.kind == WIRE_CONTAINER_LIST)
        visit_ring(&chain, head);
    else
        visit_tree(&chain, head, load_word(head + PARENT), 0);
}
