/* The units are grouped by union-find. */
#include "build/rounds/grouping.h"

#include "base/memory.h"

#include <assert.h>
#include <stdlib.h>

/* The nodes form a forest over the pending units, in which each tree is one edit. */
struct node {
    struct unit *unit;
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

/* Joins the node to the first one that came with the same key. */
static void join(struct node_by_number *firsts, uint64_t key, struct node *node) {
    struct node *first = map_get(firsts, key);
    if (!first)
        map_put(firsts, key, node);
    else if (root_of(first) != root_of(node))
        root_of(node)->parent = root_of(first);
}

static void join_by_files(struct node_by_number *by_source, const struct unit_input_list *inputs, uint64_t changed,
                          struct node *node) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].source->mark == changed)
            join(by_source, (uintptr_t)inputs->items[i].source, node);
}

static void join_all(struct file_set *files, bool as_one, struct node *nodes, size_t count) {
    uint64_t changed = file_set_tick(files);
    for (size_t n = 0; n < count; n++) {
        const struct unit_input_list *running = &nodes[n].unit->running.inputs;
        for (size_t i = 0; i < running->count; i++)
            if (input_is_changed(&running->items[i]))
                running->items[i].source->mark = changed;
    }
    struct node_by_number by_source = {0}, by_batch = {0};
    for (size_t n = 0; n < count; n++) {
        const struct unit *unit = nodes[n].unit;
        /* A new file that doesn't compile holds nothing back: whatever needs it fails to link. */
        if (unit->role == UNIT_NEW && !unit->edit.object->path)
            continue;
        if (as_one || unit->edit.batch)
            join(&by_batch, as_one ? 0 : unit->edit.batch, &nodes[n]);
        join_by_files(&by_source, &unit->running.inputs, changed, &nodes[n]);
        join_by_files(&by_source, &unit->edit.object->inputs, changed, &nodes[n]);
    }
    map_clear(&by_source);
    map_clear(&by_batch);
}

static void add_unit(struct edit *edit, const struct unit *unit) {
    list_push(&edit->objects, object_file_retain(unit->edit.object));
    edit->fresh |= unit->edit.fresh;
    bool any_changed = false;
    for (size_t i = 0; i < unit->running.inputs.count; i++) {
        const struct unit_input *input = &unit->running.inputs.items[i];
        if (input_is_changed(input)) {
            list_push_unique(&edit->files, input->source->path);
            any_changed = true;
        }
    }
    if (!any_changed)
        list_push_unique(&edit->files, unit->file);
}

void grouping_make_edits(struct unit_set *units, bool as_one, struct edit_list *edits) {
    size_t count = units->pending.count;
    struct node *nodes = memory_alloc(count * sizeof *nodes);
    for (size_t n = 0; n < count; n++) {
        nodes[n].unit = units->pending.items[n];
        assert(unit_is_pending(nodes[n].unit) && nodes[n].unit->edit.object);
    }
    join_all(units->files, as_one, nodes, count);
    for (size_t n = 0; n < count; n++) {
        struct node *root = root_of(&nodes[n]);
        if (!root->edit) {
            root->edit = memory_alloc(sizeof *root->edit);
            list_push(edits, root->edit);
        }
        add_unit(root->edit, nodes[n].unit);
    }
    free(nodes);
}

static void edit_destroy(struct edit *self) {
    list_deinit(&self->objects, object_file_release);
    list_clear(&self->files);
    free(self);
}

void grouping_free_edits(struct edit_list *edits) {
    list_deinit(edits, edit_destroy);
}
