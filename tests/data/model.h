/* A model of a game's types and objects that knows nothing of bytes: a value is filed under the path that leads to it,
 * and a pointer is the path of its target. Paths use numbers that an edit never changes, so carrying the objects over
 * an edit is trivial here. A world is plain data; copy it to keep it. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    STRUCT_COUNT = 5, /* each may hold the ones before it; the last ends in a flexible array */
    FIELD_LIMIT = 8,
    ENUMERATOR_LIMIT = 8,
    BLOCK_COUNT = 9,
    LEAF_LIMIT = 3000,
    SCALAR_COUNT = 9,
    STALE_LIMIT = 3,
};

struct scalar {
    const char *name;
    int bits; /* 0 for floating point, 1 for _Bool */
    bool is_signed;
};

extern const struct scalar scalars[SCALAR_COUNT];

enum field_kind {
    FIELD_SCALAR,
    FIELD_BITS,
    FIELD_ENUM,
    FIELD_STRUCT,
    FIELD_TO_STRUCT,
    FIELD_TO_SCALAR,
    FIELD_TO_VOID,
    FIELD_KIND_COUNT
};

struct field {
    int id, name;
    enum field_kind kind;
    int of;    /* a scalar or a struct; for a bit-field, whether it is signed */
    int width; /* of a bit-field */
    int count; /* 0 unless it is an array */
    bool flexible;
};

struct shape {
    struct field fields[FIELD_LIMIT];
    int count;
};

enum home {
    HOME_STATIC,
    HOME_HEAP,        /* with a static pointer to it */
    HOME_HEAP_LINKED, /* only other objects point at it */
};

struct block {
    enum home home;
    int shape, count;
    int tail; /* the elements of its flexible array */
};

struct path {
    int block, element, depth;
    struct {
        int field, index;
    } steps[STRUCT_COUNT];
};

struct leaf {
    struct path path;
    double number; /* an enumerator's id, in an enum */
    bool points;
    bool dangles; /* its target is gone, or has another type now */
    struct path target;
};

struct world {
    int serial; /* tells its names from those of earlier worlds */
    int next_id;
    struct shape shapes[STRUCT_COUNT];
    int enumerators[ENUMERATOR_LIMIT], enumerator_count; /* ids, in the order of their values */
    struct block blocks[BLOCK_COUNT];
    struct leaf leaves[LEAF_LIMIT];
    int leaf_count;
    /* Pointers that were left dangling, and whose memory now belongs to a block of any type. */
    struct {
        int shape, block;
    } stale[STALE_LIMIT];
    int stale_count;
};

typedef void visit_place(void *context, const struct path *path, const struct field *field);

int random_below(uint64_t *seed, int limit);

void world_generate(struct world *world, int serial, uint64_t *seed);
/* Edits up to three types, and carries the objects over. */
void world_edit(struct world *world, uint64_t *seed);
/* Visits each field and element of a block, structs before their members. */
void world_walk(const struct world *world, int block, visit_place *visit, void *context);
const struct field *world_field(const struct world *world, int id);
const struct leaf *world_leaf(const struct world *world, const struct path *path);

/* Writes a game whose frame() builds the world if it is new, and prints "ok HASH" if all of it is as the model says.
 * The hash covers every object's address and bytes. With `last`, the frame also frees the world. Returns whether a
 * pointer that the game can reach dangles. */
bool world_write_game(const struct world *world, bool is_new, bool last, struct buffer *source);
/* Whether every block can be reached through a pointer of its own type, and no pointer dangles or is stale. */
bool world_is_ordinary(const struct world *world);
