/* Everything that lives in the vessel. Each species has a pool of cells and a table of functions that drives them. */
#pragma once

#include "behaviour.h"
#include "canvas.h"
#include "vessel.h"

#include <graft_pool.h>

enum species {
    RED_CELL,
    VIRUS,
    WHITE_CELL,
    SPECIES_COUNT
};

/* Add a field anywhere in here while the game runs: every cell keeps its place, and the new field starts at zero. */
struct cell {
    struct world *world;
    enum species species;
    float x, y;
    float speed_x, speed_y; /* in pixels a second */
    float phase;            /* of its animation */
    float temper;           /* from 0 to 1, drawn at birth, so that no two cells behave alike */
    float age;              /* in seconds */
    float sickness;         /* a red cell bursts at 1 */
    float fullness;         /* seconds until a white cell hunts again */
    struct blackboard board;
};

/* The functions are given a struct cell. They run under a guard, so a crash in one stops only that cell. */
struct cell_kind {
    const char *name;
    int population; /* new cells flow in while there are fewer */
    float radius;
    float weight;     /* in a collision, the lighter cell gives way */
    struct node tree; /* which cell_think walks */
    void (*update)(void *cell);
    void (*draw)(void *cell);
};

struct spark {
    struct world *world;
    float x, y;
    float speed_x, speed_y;
    float life; /* from 1 down to 0 */
};

GRAFT_POOL(cell_pool, struct cell);
GRAFT_POOL(spark_pool, struct spark);

struct world {
    struct canvas *canvas;
    struct vessel vessel;
    const struct cell_kind *kinds[SPECIES_COUNT]; /* null while a species is absent */
    struct cell_pool cells[SPECIES_COUNT];
    struct spark_pool sparks;
    float seconds; /* the length of this step */
    int draws;     /* of random numbers */
    int eaten;
};

/* Returns false when memory runs out. Call world_deinit either way. */
bool world_init(struct world *world, struct canvas *canvas);
void world_deinit(struct world *world);
/* Makes one world the same as another. Both have been through world_init. */
void world_copy(struct world *world, const struct world *other);
/* Replaces a species' cells with a full population of `kind`, or with none if that is null. */
void world_set_kind(struct world *world, enum species species, const struct cell_kind *kind);
void world_update(struct world *world, float heart_rate, float seconds);
void world_draw(struct world *world);

float world_random(struct world *world, float low, float high);
/* Returns null if the species is absent or its pool is full. */
struct cell *world_spawn(struct world *world, enum species species, float x, float y);
/* The cell under a point, or null. */
struct cell *world_cell_at(struct world *world, float x, float y);

/* In cell.c: what the kinds of cell have in common. */

/* Moves a cell for one step. The current takes hold of it at the rate `drag`, and its neighbours and the walls push. */
void cell_drift(struct cell *cell, float drag);
/* Accelerates towards a point, in pixels a second each second. */
void cell_swim(struct cell *cell, float x, float y, float effort);
float cell_distance(const struct cell *cell, const struct cell *other);
/* The nearest cell of a species within `range` and in view, or null. */
struct cell *cell_nearest(const struct cell *cell, enum species species, float range);
void cell_remove(struct cell *cell);

/* In spark.c. */
void sparks_burst(struct world *world, float x, float y, int count);
void spark_update(void *object);
void spark_draw(void *object);
