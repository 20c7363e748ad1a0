/* Writes a world as C: its types, the code that builds it, and a check of each value against the model. */
#include "model.h"

struct writer {
    const struct world *world;
    struct buffer *source;
    int order[BLOCK_COUNT], reached; /* the blocks that can be reached, each after the one that leads to it */
    const struct leaf *way[BLOCK_COUNT];
    bool known[BLOCK_COUNT];
    bool dangles;
};

static const struct field *field_at(const struct world *world, const struct path *path) {
    return world_field(world, path->steps[path->depth - 1].field);
}

static void reach(struct writer *writer, int block, const struct leaf *way) {
    writer->known[block] = true;
    writer->way[block] = way;
    writer->order[writer->reached++] = block;
}

static void find_ways(struct writer *writer) {
    const struct world *world = writer->world;
    for (int block = 0; block < BLOCK_COUNT; block++)
        if (world->blocks[block].home != HOME_HEAP_LINKED)
            reach(writer, block, NULL);
    for (int i = 0; i < writer->reached; i++) {
        for (const struct leaf *leaf = world->leaves; leaf < world->leaves + world->leaf_count; leaf++) {
            if (leaf->path.block != writer->order[i] || !leaf->points)
                continue;
            writer->dangles |= leaf->dangles;
            if (!leaf->target.depth && !leaf->target.element && !writer->known[leaf->target.block] &&
                field_at(world, &leaf->path)->kind == FIELD_TO_STRUCT)
                reach(writer, leaf->target.block, leaf);
        }
    }
}

bool world_is_ordinary(const struct world *world) {
    struct writer writer = {.world = world};
    find_ways(&writer);
    return writer.reached == BLOCK_COUNT && !writer.dangles && !world->stale_count;
}

static void write_field(struct writer *writer, const struct field *field) {
    struct buffer *source = writer->source;
    if (field->kind == FIELD_BITS)
        buffer_format(source, "    %s ", field->of ? "int" : "unsigned");
    else if (field->kind == FIELD_SCALAR || field->kind == FIELD_TO_SCALAR)
        buffer_format(source, "    %s ", scalars[field->of].name);
    else if (field->kind == FIELD_ENUM)
        buffer_format(source, "    enum e%d ", writer->world->serial);
    else if (field->kind == FIELD_TO_VOID)
        buffer_format(source, "    void ");
    else
        buffer_format(source, "    struct s%d_%d ", writer->world->serial, field->of);
    buffer_format(source, "%sf%d_%d", field->kind > FIELD_STRUCT ? "*" : "", writer->world->serial, field->name);
    if (field->flexible)
        buffer_format(source, "[]");
    else if (field->count)
        buffer_format(source, "[%d]", field->count);
    else if (field->kind == FIELD_BITS)
        buffer_format(source, " : %d", field->width);
    buffer_format(source, ";\n");
}

static void write_declarations(struct writer *writer) {
    const struct world *world = writer->world;
    buffer_format(writer->source, "enum e%d {", world->serial);
    for (int i = 0; i < world->enumerator_count; i++)
        buffer_format(writer->source, " E%d_%d,", world->serial, world->enumerators[i]);
    buffer_format(writer->source, " };\n");
    for (int i = 0; i < STRUCT_COUNT; i++) {
        buffer_format(writer->source, "struct s%d_%d {\n", world->serial, i);
        for (int j = 0; j < world->shapes[i].count; j++)
            write_field(writer, &world->shapes[i].fields[j]);
        buffer_format(writer->source, "};\n");
    }
    for (int i = 0; i < world->stale_count; i++)
        buffer_format(writer->source, "struct s%d_%d *stale%d_%d;\n", world->serial, world->stale[i].shape,
                      world->serial, i);
    for (int i = 0; i < BLOCK_COUNT; i++) {
        const struct block *block = &world->blocks[i];
        if (block->home == HOME_STATIC)
            buffer_format(writer->source, "static struct s%d_%d v%d_%d[%d];\n", world->serial, block->shape,
                          world->serial, i, block->count);
        else if (block->home == HOME_HEAP)
            buffer_format(writer->source, "static struct s%d_%d *v%d_%d;\n", world->serial, block->shape, world->serial,
                          i);
    }
}

static void write_path(struct writer *writer, const struct path *path) {
    buffer_format(writer->source, "b%d[%d]", path->block, path->element);
    for (int i = 0; i < path->depth; i++) {
        const struct field *field = world_field(writer->world, path->steps[i].field);
        buffer_format(writer->source, ".f%d_%d", writer->world->serial, field->name);
        if (field->count || field->flexible)
            buffer_format(writer->source, "[%d]", path->steps[i].index);
    }
}

static void write_value(struct writer *writer, const struct field *field, const struct leaf *leaf) {
    if (leaf && leaf->points) {
        buffer_format(writer->source, "&");
        write_path(writer, &leaf->target);
    } else if (leaf && field->kind == FIELD_ENUM) {
        buffer_format(writer->source, "E%d_%d", writer->world->serial, (int)leaf->number);
    } else {
        buffer_format(writer->source, leaf && field->kind <= FIELD_BITS ? "%.2f" : "%.0f", leaf ? leaf->number : 0);
    }
}

static void write_size(struct writer *writer, int index) {
    const struct block *block = &writer->world->blocks[index];
    const struct shape *shape = &writer->world->shapes[block->shape];
    buffer_format(writer->source, "%d * sizeof *b%d", block->count, index);
    if (block->tail)
        buffer_format(writer->source, " + %d * sizeof *b%d->f%d_%d", block->tail, index, writer->world->serial,
                      shape->fields[shape->count - 1].name);
}

static void write_builder(struct writer *writer) {
    const struct world *world = writer->world;
    struct buffer *source = writer->source;
    buffer_format(source, "static void build(void) {\n");
    for (int i = 0; i < BLOCK_COUNT; i++) {
        buffer_format(source, "    struct s%d_%d *b%d = ", world->serial, world->blocks[i].shape, i);
        if (world->blocks[i].home == HOME_HEAP_LINKED || world->blocks[i].home == HOME_HEAP) {
            if (world->blocks[i].home == HOME_HEAP)
                buffer_format(source, "v%d_%d = ", world->serial, i);
            buffer_format(source, "calloc(1, ");
            write_size(writer, i);
            buffer_format(source, ");\n");
        } else {
            buffer_format(source, "v%d_%d;\n", world->serial, i);
        }
    }
    for (const struct leaf *leaf = world->leaves; leaf < world->leaves + world->leaf_count; leaf++) {
        buffer_format(source, "    ");
        write_path(writer, &leaf->path);
        buffer_format(source, " = ");
        write_value(writer, field_at(world, &leaf->path), leaf);
        buffer_format(source, ";\n");
    }
    for (int i = 0; i < world->stale_count; i++)
        buffer_format(source, "    stale%d_%d = (void *)b%d;\n", world->serial, i, world->stale[i].block);
    buffer_format(source, "}\n");
}

static void write_check(void *context, const struct path *path, const struct field *field) {
    struct writer *writer = context;
    const struct leaf *leaf = world_leaf(writer->world, path);
    if (field->kind == FIELD_STRUCT || (leaf && leaf->points && (leaf->dangles || !writer->known[leaf->target.block])))
        return;
    buffer_format(writer->source, "    CHECK(");
    write_path(writer, path);
    buffer_format(writer->source, " == ");
    write_value(writer, field, leaf);
    buffer_format(writer->source, ");\n");
}

static void write_checks(struct writer *writer, bool last) {
    const struct world *world = writer->world;
    struct buffer *source = writer->source;
    for (int i = 0; i < writer->reached; i++) {
        int block = writer->order[i];
        buffer_format(source, "    struct s%d_%d *b%d = ", world->serial, world->blocks[block].shape, block);
        if (writer->way[block])
            write_path(writer, &writer->way[block]->path);
        else
            buffer_format(source, "v%d_%d", world->serial, block);
        buffer_format(source, ";\n    mix(b%d, ", block);
        write_size(writer, block);
        buffer_format(source, ", %d);\n", world->blocks[block].home != HOME_STATIC);
    }
    for (int i = 0; i < writer->reached; i++)
        world_walk(world, writer->order[i], write_check, writer);
    for (int i = 0; last && i < writer->reached; i++)
        if (world->blocks[writer->order[i]].home != HOME_STATIC)
            buffer_format(source, "    free(realloc(b%d, 5000));\n", writer->order[i]);
}

bool world_write_game(const struct world *world, bool is_new, bool last, struct buffer *source) {
    struct writer writer = {.world = world, .source = source};
    find_ways(&writer);
    buffer_format(source, "%s",
                  "#include <malloc.h>\n"
                  "#include <stdio.h>\n"
                  "#define CHECK(claim) if (!(claim)) printf(\"not %s; \", #claim)\n"
                  "static unsigned long hash;\n"
                  "static void mix(void *block, size_t size, int on_heap) {\n"
                  "    CHECK(!on_heap || malloc_usable_size(block) >= size);\n"
                  "    hash = hash * 31 + (unsigned long)block;\n"
                  "    for (size_t i = 0; i < size; i++) hash = hash * 31 + ((unsigned char *)block)[i];\n"
                  "}\n");
    write_declarations(&writer);
    if (is_new)
        write_builder(&writer);
    buffer_format(source, "void frame(void) {\n    hash = 0;\n");
    if (is_new)
        buffer_format(source, "    static int built%d;\n    if (!built%d++) build();\n", world->serial, world->serial);
    write_checks(&writer, last);
    buffer_format(source, "    printf(\"ok %%lx\", hash);\n}\n");
    return writer.dangles;
}
