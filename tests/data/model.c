/* Makes random worlds and edits. */
#include "model.h"

#include <string.h>

const struct scalar scalars[SCALAR_COUNT] = {
    {"int", 32, true},
    {"short", 16, true},
    {"long", 64, true},
    {"signed char", 8, true},
    {"unsigned short", 16, false},
    {"unsigned", 32, false},
    {"_Bool", 1, false},
    {"float", 0, true},
    {"double", 0, true},
};

enum {
    LEAVES_AT_FIRST = 400
};

int random_below(uint64_t *seed, int limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % (uint64_t)limit);
}

const struct field *world_field(const struct world *world, int id) {
    for (const struct shape *shape = world->shapes; shape < world->shapes + STRUCT_COUNT; shape++)
        for (int i = 0; i < shape->count; i++)
            if (shape->fields[i].id == id)
                return &shape->fields[i];
    return NULL;
}

const struct leaf *world_leaf(const struct world *world, const struct path *path) {
    for (int i = 0; i < world->leaf_count; i++)
        if (memcmp(&world->leaves[i].path, path, sizeof *path) == 0)
            return &world->leaves[i];
    return NULL;
}

static void walk_shape(const struct world *world, int shape, struct path outer, visit_place *visit, void *context) {
    for (int i = 0; i < world->shapes[shape].count; i++) {
        const struct field *field = &world->shapes[shape].fields[i];
        int count = field->flexible ? world->blocks[outer.block].tail : field->count ? field->count : 1;
        for (int index = 0; index < count; index++) {
            struct path path = outer;
            path.steps[path.depth].field = field->id;
            path.steps[path.depth++].index = index;
            visit(context, &path, field);
            if (field->kind == FIELD_STRUCT)
                walk_shape(world, field->of, path, visit, context);
        }
    }
}

void world_walk(const struct world *world, int block, visit_place *visit, void *context) {
    for (int element = 0; element < world->blocks[block].count; element++)
        walk_shape(world, world->blocks[block].shape, (struct path){.block = block, .element = element}, visit,
                   context);
}

/* ---- Numbers ---- */

static struct scalar scalar_of(const struct field *field) {
    return field->kind == FIELD_BITS ? (struct scalar){"", field->width, field->of} : scalars[field->of];
}

/* As C assigns, except that a real number stops at the end of an integer's range. */
static double assign(double value, struct scalar from, struct scalar to) {
    if (!to.bits)
        return strcmp(to.name, "float") == 0 ? (float)value : value;
    if (strcmp(to.name, "_Bool") == 0)
        return value != 0;
    int64_t integer = (int64_t)value;
    if (to.bits == 64)
        return (double)integer;
    int64_t span = INT64_C(1) << to.bits, lowest = to.is_signed ? -span / 2 : 0;
    if (!from.bits)
        return (double)(integer < lowest ? lowest : integer >= lowest + span ? lowest + span - 1 : integer);
    return (double)(((integer - lowest) % span + span) % span + lowest);
}

/* ---- Types ---- */

static void make_number(struct field *field, bool may_be_bits, uint64_t *seed) {
    field->kind = may_be_bits && random_below(seed, 4) == 0 ? FIELD_BITS : FIELD_SCALAR;
    field->of = random_below(seed, field->kind == FIELD_BITS ? 2 : SCALAR_COUNT);
    field->width = 2 + random_below(seed, 20);
}

static struct field random_field(struct world *world, int shape, uint64_t *seed) {
    struct field field = {.id = ++world->next_id, .name = world->next_id};
    field.kind = (enum field_kind)random_below(seed, FIELD_KIND_COUNT + 1);
    field.count = random_below(seed, 4) ? 0 : 2 + random_below(seed, 2);
    if (field.kind == FIELD_KIND_COUNT)
        field.kind = FIELD_TO_STRUCT;
    if (field.kind <= FIELD_BITS || (field.kind == FIELD_STRUCT && !shape))
        make_number(&field, !field.count, seed);
    else if (field.kind == FIELD_STRUCT)
        field.of = random_below(seed, shape);
    else if (field.kind == FIELD_TO_STRUCT)
        field.of = random_below(seed, STRUCT_COUNT);
    else if (field.kind == FIELD_TO_SCALAR)
        field.of = random_below(seed, 2) ? 0 : SCALAR_COUNT - 2;
    return field;
}

static void count_place(void *context, const struct path *path, const struct field *field) {
    (void)path, (void)field;
    ++*(int *)context;
}

static int count_places(const struct world *world) {
    int count = 0;
    for (int block = 0; block < BLOCK_COUNT; block++)
        world_walk(world, block, count_place, &count);
    return count;
}

static void generate_types(struct world *world, uint64_t *seed) {
    for (int i = 0; i < STRUCT_COUNT; i++) {
        struct shape *shape = &world->shapes[i];
        shape->count = 2 + random_below(seed, 4);
        for (int j = 0; j < shape->count; j++)
            shape->fields[j] = random_field(world, i, seed);
    }
    struct shape *last = &world->shapes[STRUCT_COUNT - 1];
    struct field *tail = &last->fields[last->count - 1];
    while (tail->kind == FIELD_BITS)
        *tail = random_field(world, STRUCT_COUNT - 1, seed);
    tail->flexible = true;
    for (world->enumerator_count = 0; world->enumerator_count < 3;)
        world->enumerators[world->enumerator_count++] = ++world->next_id;
    for (struct block *block = world->blocks; block < world->blocks + BLOCK_COUNT; block++) {
        *block = (struct block){(enum home)random_below(seed, 3), random_below(seed, STRUCT_COUNT), 1, 0};
        if (block->shape < STRUCT_COUNT - 1) {
            block->count = 1 + random_below(seed, 3);
            continue;
        }
        block->home = block->home == HOME_STATIC ? HOME_HEAP : block->home;
        block->tail = random_below(seed, 4);
    }
}

/* ---- Objects ---- */

struct choice {
    struct world *world;
    uint64_t *seed;
    const struct field *pointer;
    struct leaf *leaf;
    int seen;
};

static void offer(struct choice *choice, const struct path *path) {
    if (random_below(choice->seed, ++choice->seen) == 0) {
        choice->leaf->points = true;
        choice->leaf->target = *path;
    }
}

static void offer_place(void *context, const struct path *path, const struct field *field) {
    struct choice *choice = context;
    enum field_kind wanted = choice->pointer->kind == FIELD_TO_STRUCT ? FIELD_STRUCT : FIELD_SCALAR;
    if (field->kind == wanted && field->of == choice->pointer->of)
        offer(choice, path);
}

static void aim(struct choice choice) {
    bool inside = choice.pointer->kind == FIELD_TO_SCALAR ||
                  (choice.pointer->kind == FIELD_TO_STRUCT && random_below(choice.seed, 3) == 0);
    for (int i = 0; i < BLOCK_COUNT; i++) {
        const struct block *block = &choice.world->blocks[i];
        if (inside) {
            world_walk(choice.world, i, offer_place, &choice);
        } else if (choice.pointer->kind == FIELD_TO_VOID || block->shape == choice.pointer->of) {
            /* One past a variable may be another's start, so only blocks get pointers to their end. */
            bool has_end = block->home != HOME_STATIC && block->count > 1;
            for (int element = 0; element < block->count + has_end; element++)
                offer(&choice, &(struct path){.block = i, .element = element});
        }
    }
}

static void fill_place(void *context, const struct path *path, const struct field *field) {
    struct choice choice = *(struct choice *)context;
    struct world *world = choice.world;
    if (field->kind == FIELD_STRUCT)
        return;
    choice.pointer = field;
    choice.leaf = &world->leaves[world->leaf_count++];
    *choice.leaf = (struct leaf){.path = *path};
    if (field->kind <= FIELD_BITS)
        choice.leaf->number = assign((random_below(choice.seed, 8000) - 2000) / 4.0, scalars[0], scalar_of(field));
    else if (field->kind == FIELD_ENUM)
        choice.leaf->number = world->enumerators[random_below(choice.seed, world->enumerator_count)];
    else if (random_below(choice.seed, field->kind == FIELD_TO_SCALAR ? 8 : 4) < 3)
        aim(choice);
}

void world_generate(struct world *world, int serial, uint64_t *seed) {
    do {
        *world = (struct world){.serial = serial};
        generate_types(world, seed);
    } while (count_places(world) > LEAVES_AT_FIRST);
    for (int block = 0; block < BLOCK_COUNT; block++)
        world_walk(world, block, fill_place, &(struct choice){.world = world, .seed = seed});
    for (int block = 0; block < BLOCK_COUNT && !world_is_ordinary(world); block++)
        if (world->blocks[block].home == HOME_HEAP_LINKED)
            world->blocks[block].home = HOME_HEAP;
    for (int i = random_below(seed, 4) ? 0 : STALE_LIMIT; i > 0; i--) {
        int block = random_below(seed, BLOCK_COUNT);
        world->stale[world->stale_count].block = block;
        world->stale[world->stale_count].shape = random_below(seed, STRUCT_COUNT);
        world->stale_count += world->blocks[block].home != HOME_STATIC;
    }
}

/* ---- Edits ---- */

static bool passes_through(const struct path *path, int field, int from_index) {
    for (int i = 0; i < path->depth; i++)
        if (path->steps[i].field == field && path->steps[i].index >= from_index)
            return true;
    return false;
}

static void drop(struct world *world, int field, int from_index) {
    int kept = 0;
    for (int i = 0; i < world->leaf_count; i++) {
        struct leaf leaf = world->leaves[i];
        leaf.dangles |= leaf.points && passes_through(&leaf.target, field, from_index);
        if (!passes_through(&leaf.path, field, from_index))
            world->leaves[kept++] = leaf;
    }
    world->leaf_count = kept;
}

static void retype(struct world *world, struct field *field, uint64_t *seed) {
    struct field old = *field;
    do
        make_number(field, !field->count && !field->flexible, seed);
    while (field->kind == old.kind && scalar_of(field).bits == scalar_of(&old).bits &&
           (scalar_of(field).bits || field->of == old.of));
    for (struct leaf *leaf = world->leaves; leaf < world->leaves + world->leaf_count; leaf++) {
        if (passes_through(&leaf->path, field->id, 0))
            leaf->number = assign(leaf->number, scalar_of(&old), scalar_of(field));
        leaf->dangles |= leaf->points && passes_through(&leaf->target, field->id, 0);
    }
}

static void rearrange(struct world *world, struct shape *shape, int fixed, uint64_t *seed) {
    int at = random_below(seed, fixed), other = random_below(seed, fixed);
    struct field *field = &shape->fields[at], swapped = shape->fields[other];
    if (field->count && random_below(seed, 2)) {
        field->count = 2 + random_below(seed, 3);
        drop(world, field->id, field->count);
    } else if (random_below(seed, 2)) {
        shape->fields[other] = *field;
        *field = swapped;
    }
    field = &shape->fields[random_below(seed, shape->count)];
    if (field->kind <= FIELD_BITS && random_below(seed, 2))
        retype(world, field, seed);
}

/* A field never comes and goes in one edit of a struct, since that may be taken for a rename. */
static void edit_shape(struct world *world, int index, uint64_t *seed) {
    struct shape *shape = &world->shapes[index];
    int fixed = shape->count - (index == STRUCT_COUNT - 1), at = random_below(seed, fixed);
    int choice = random_below(seed, 8);
    if (choice == 0) {
        shape->fields[random_below(seed, shape->count)].name = ++world->next_id;
        return;
    }
    if (choice <= 2 && fixed > 1) {
        drop(world, shape->fields[at].id, 0);
        memmove(&shape->fields[at], &shape->fields[at + 1], (size_t)(--shape->count - at) * sizeof *shape->fields);
        fixed--;
    } else if (choice <= 6 && shape->count < FIELD_LIMIT) {
        at = random_below(seed, ++fixed);
        memmove(&shape->fields[at + 1], &shape->fields[at], (size_t)(shape->count++ - at) * sizeof *shape->fields);
        shape->fields[at] = random_field(world, index, seed);
    }
    rearrange(world, shape, fixed, seed);
}

static void edit_enum(struct world *world, uint64_t *seed) {
    if (world->enumerator_count < ENUMERATOR_LIMIT && random_below(seed, 2))
        world->enumerators[world->enumerator_count++] = ++world->next_id;
    int *a = &world->enumerators[world->enumerator_count - 1];
    int *b = &world->enumerators[random_below(seed, world->enumerator_count)], kept = *a;
    *a = *b;
    *b = kept;
}

/* A new enum field is zero, which names an enumerator that later edits must follow. */
static void add_new_place(void *context, const struct path *path, const struct field *field) {
    struct world *world = context;
    if (field->kind == FIELD_ENUM && !world_leaf(world, path))
        world->leaves[world->leaf_count++] = (struct leaf){.path = *path, .number = world->enumerators[0]};
}

static bool has_same_types(const struct world *a, const struct world *b) {
    for (int i = 0; i < STRUCT_COUNT; i++) {
        for (int j = 0; j < a->shapes[i].count; j++) {
            const struct field *x = &a->shapes[i].fields[j], *y = &b->shapes[i].fields[j];
            if (a->shapes[i].count != b->shapes[i].count || x->name != y->name || x->kind != y->kind ||
                x->of != y->of || x->width != y->width || x->count != y->count)
                return false;
        }
    }
    return memcmp(a->enumerators, b->enumerators, sizeof a->enumerators) == 0;
}

void world_edit(struct world *world, uint64_t *seed) {
    static struct world before;
    before = *world;
    do {
        *world = before;
        for (int i = 0, first = random_below(seed, STRUCT_COUNT + 1), count = 1 + random_below(seed, 3); i < count;
             i++) {
            int index = (first + i) % (STRUCT_COUNT + 1);
            if (index == STRUCT_COUNT)
                edit_enum(world, seed);
            else
                edit_shape(world, index, seed);
        }
    } while (count_places(world) > LEAF_LIMIT / 3 || (has_same_types(world, &before)));
    for (int block = 0; block < BLOCK_COUNT; block++)
        world_walk(world, block, add_new_place, world);
}
