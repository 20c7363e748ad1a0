/* Groups the pending units into edits, which are the smallest sets that must go in whole. Two units are tied if they
 * were saved together, or if both were compiled with a file whose running text is an older one. */
#include "base/memory.h"
#include "build/project/state.h"

#include <stdlib.h>

/* A forest over the pending units, in which each tree is one edit. */
struct node {
    struct member *member;
    struct node *parent;
    struct edit *edit; /* of a root */
};
DEFINE_MAP(node_by_number, uint64_t, struct node *);

static struct node *root_of(struct node *node) {
    while (node->parent) {
        if (node->parent->parent)
            node->parent = node->parent->parent;
        node = node->parent;
    }
    return node;
}

/* Ties the node to the first that came with the same key. */
static void tie(struct node_by_number *firsts, uint64_t key, struct node *node) {
    struct node *first = map_get(firsts, key);
    if (!first)
        map_put(firsts, key, node);
    else if (root_of(first) != root_of(node))
        root_of(node)->parent = root_of(first);
}

static bool is_changed(const struct input *running) {
    return !text_equal(running->text, running->source->text);
}

static void tie_by_files(struct node_by_number *by_source, const struct inputs *inputs, uint64_t changed,
                         struct node *node) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].source->mark == changed)
            tie(by_source, (uintptr_t)inputs->items[i].source, node);
}

static void tie_all(struct project *project, struct node *nodes, size_t count) {
    uint64_t changed = ++project->clock;
    for (size_t n = 0; n < count; n++)
        for (size_t i = 0; i < nodes[n].member->running.count; i++)
            if (is_changed(&nodes[n].member->running.items[i]))
                nodes[n].member->running.items[i].source->mark = changed;
    struct node_by_number by_source = {0}, by_batch = {0};
    for (size_t n = 0; n < count; n++) {
        const struct member *member = nodes[n].member;
        /* A new file that doesn't compile holds nothing back: whatever needs it fails to link. */
        if (member->role == ROLE_NEW && !member->object->file.path)
            continue;
        if (project->round.all || member->batch)
            tie(&by_batch, project->round.all ? 0 : member->batch, &nodes[n]);
        tie_by_files(&by_source, &member->running, changed, &nodes[n]);
        tie_by_files(&by_source, &member->object->inputs, changed, &nodes[n]);
    }
    map_clear(&by_source);
    map_clear(&by_batch);
}

static void add_files(struct edit *edit, const struct member *member) {
    bool any = false;
    for (size_t i = 0; i < member->running.count; i++) {
        if (is_changed(&member->running.items[i])) {
            list_push_unique(&edit->files, member->running.items[i].source->path);
            any = true;
        }
    }
    if (!any)
        list_push_unique(&edit->files, member->source->path);
}

void edits_group(struct project *project, struct edit_list *edits) {
    size_t count = project->pending.count;
    struct node *nodes = memory_alloc(count * sizeof *nodes);
    for (size_t n = 0; n < count; n++)
        nodes[n].member = project->pending.items[n];
    tie_all(project, nodes, count);
    for (size_t n = 0; n < count; n++) {
        struct node *root = root_of(&nodes[n]);
        if (!root->edit) {
            root->edit = memory_alloc(sizeof *root->edit);
            list_push(edits, root->edit);
        }
        list_push(&root->edit->objects, object_file_retain(&nodes[n].member->object->file));
        root->edit->fresh |= nodes[n].member->fresh;
        add_files(root->edit, nodes[n].member);
    }
    free(nodes);
}

void edit_destroy(struct edit *self) {
    list_deinit(&self->objects, object_file_release);
    list_clear(&self->files);
    free(self);
}
