/* Follows the links of a C++ list, tree or hash table. The container may have been destroyed, or a thread may be paused
 * halfway through changing it. So a link counts only if it leads to a block of exactly the node's size that links back.
 * A node that this misses stays without a type, and ambiguous_blocks.c judges it like any other. */
#include "data/container_nodes.h"

/* The offsets of the links in libstdc++'s nodes. */
enum {
    PREVIOUS = 8,
    PARENT = 8,
    LEFT = 16,
    RIGHT = 24,
    TREE_DEPTH_LIMIT = 128, /* of a red-black tree that fills the address space */
};

struct traversal {
    const struct regions *blocks;
    void *user;
    const struct wire_type *node;
    node_visitor *visit;
};

/* The block that starts at the address, if it can be a node. `links_size` is how many of its bytes the caller will
 * read. */
static struct region *node_at(const struct traversal *traversal, uint64_t address, uint64_t links_size) {
    struct region *block = regions_find(traversal->blocks, address);
    return block && block->start == address && block->size == traversal->node->old.size && block->size >= links_size &&
                   !(block->flags & (REGION_DECLARED | REGION_IS_ARENA))
               ? block
               : NULL;
}

/* These nodes don't link back, so they count only if the list ends in a null pointer. */
static void visit_forward_list(const struct traversal *traversal, uint64_t head) {
    uint64_t at = load_word(head);
    for (size_t left = traversal->blocks->all.count; left && node_at(traversal, at, 8); left--)
        at = load_word(at);
    for (at = at ? 0 : load_word(head); at; at = load_word(at))
        traversal->visit(traversal->user, node_at(traversal, at, 8), traversal->node);
}

static void visit_list(const struct traversal *traversal, uint64_t head) {
    for (uint64_t last = head, at; (at = load_word(last)) != head; last = at) {
        struct region *block = node_at(traversal, at, PREVIOUS + 8);
        if (!block || load_word(at + PREVIOUS) != last)
            return;
        traversal->visit(traversal->user, block, traversal->node);
    }
}

static void visit_tree(const struct traversal *traversal, uint64_t parent, uint64_t at, int depth) {
    struct region *block = depth < TREE_DEPTH_LIMIT ? node_at(traversal, at, RIGHT + 8) : NULL;
    if (!block || load_word(at + PARENT) != parent)
        return;
    traversal->visit(traversal->user, block, traversal->node);
    visit_tree(traversal, at, load_word(at + LEFT), depth + 1);
    if (load_word(at + RIGHT) != load_word(at + LEFT))
        visit_tree(traversal, at, load_word(at + RIGHT), depth + 1);
}

void container_each_node(const struct migration *migration, const struct wire_type *container, uint64_t start,
                         node_visitor *visit, void *user) {
    const struct traversal traversal = {&migration->inventory.blocks, user,
                                        &migration->plan.types[container->container.node], visit};
    uint64_t head = start + container->container.head_offset;
    switch ((enum wire_container_kind)container->container.kind) {
    case WIRE_CONTAINER_FORWARD_LIST:
        visit_forward_list(&traversal, head);
        break;
    case WIRE_CONTAINER_LIST:
        visit_list(&traversal, head);
        break;
    case WIRE_CONTAINER_TREE:
        visit_tree(&traversal, head, load_word(head + PARENT), 0);
        break;
    case WIRE_CONTAINER_NONE:
        break;
    }
}
