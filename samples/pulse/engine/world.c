#include "world.h"

enum {
    MAX_CELLS = 512,
    MAX_SPARKS = 512,
    OFFSTAGE = 60
};

bool world_init(struct world *world, struct canvas *canvas) {
    *world = (struct world){.canvas = canvas};
    for (int species = 0; species < SPECIES_COUNT; species++)
        if (!cell_pool_init(&world->cells[species], MAX_CELLS))
            return false;
    return spark_pool_init(&world->sparks, MAX_SPARKS);
}

void world_deinit(struct world *world) {
    for (int species = 0; species < SPECIES_COUNT; species++)
        cell_pool_deinit(&world->cells[species]);
    spark_pool_deinit(&world->sparks);
}

/* All but the pools is plain data, so a field that you add to the world is copied too. */
void world_copy(struct world *world, const struct world *other) {
    struct world copy = *other;
    for (int species = 0; species < SPECIES_COUNT; species++) {
        copy.cells[species] = world->cells[species];
        cell_pool_copy(&copy.cells[species], &other->cells[species]);
    }
    copy.sparks = world->sparks;
    spark_pool_copy(&copy.sparks, &other->sparks);
    *world = copy;
}

float world_random(struct world *world, float low, float high) {
    return low + (high - low) * hash(world->draws++, 7);
}

struct cell *world_spawn(struct world *world, enum species species, float x, float y) {
    struct cell *cell = world->kinds[species] ? cell_pool_add(&world->cells[species]) : NULL;
    if (!cell)
        return NULL;
    *cell = (struct cell){.world = world, .species = species, .x = x, .y = y};
    cell->phase = world_random(world, 0, 1);
    cell->temper = world_random(world, 0, 1);
    return cell;
}

struct cell *world_cell_at(struct world *world, float x, float y) {
    struct cell *found = NULL;
    float nearest = 1.3f; /* in radii: cells move, so a near miss counts */
    for (struct cell_pool *pool = world->cells; pool < world->cells + SPECIES_COUNT; pool++) {
        for (struct cell *cell = cell_pool_next(pool, NULL); cell; cell = cell_pool_next(pool, cell)) {
            float distance = length(cell->x - x, cell->y - y) / world->kinds[cell->species]->radius;
            if (distance < nearest) {
                found = cell;
                nearest = distance;
            }
        }
    }
    return found;
}

static void spawn_across(struct world *world, enum species species, float x) {
    float lane = world_random(world, -0.85f, 0.85f);
    world_spawn(world, species, x, vessel_middle(&world->vessel, x) + lane * vessel_radius(&world->vessel, x));
}

void world_set_kind(struct world *world, enum species species, const struct cell_kind *kind) {
    struct cell_pool *pool = &world->cells[species];
    for (struct cell *cell = cell_pool_next(pool, NULL); cell; cell = cell_pool_next(pool, cell))
        cell_remove(cell);
    world->kinds[species] = kind;
    for (int i = 0; kind && i < kind->population; i++)
        spawn_across(world, species, world_random(world, 0, SCREEN_WIDTH));
}

/* Cells that have left the view go, and new ones come in from upstream. So an edited population takes effect. */
static void circulate(struct world *world, enum species species) {
    struct cell_pool *pool = &world->cells[species];
    for (struct cell *cell = cell_pool_next(pool, NULL); cell; cell = cell_pool_next(pool, cell))
        if (!(cell->x > -2 * OFFSTAGE && cell->x < SCREEN_WIDTH + OFFSTAGE))
            cell_remove(cell);
    if ((int)cell_pool_count(pool) < world->kinds[species]->population)
        spawn_across(world, species, -OFFSTAGE);
}

void world_update(struct world *world, float heart_rate, float seconds) {
    world->seconds = seconds;
    vessel_update(&world->vessel, heart_rate, seconds);
    for (int species = 0; species < SPECIES_COUNT; species++) {
        if (!world->kinds[species])
            continue;
        cell_pool_each_guarded(&world->cells[species], world->kinds[species]->update);
        circulate(world, species);
    }
    spark_pool_each(&world->sparks, spark_update);
}

void world_draw(struct world *world) {
    vessel_draw_depths(&world->vessel, world->canvas);
    for (int species = 0; species < SPECIES_COUNT; species++)
        if (world->kinds[species])
            cell_pool_each_guarded(&world->cells[species], world->kinds[species]->draw);
    vessel_draw_walls(&world->vessel, world->canvas);
    spark_pool_each(&world->sparks, spark_draw);
}
