/* How any cell moves and finds its neighbours. */
#include "world.h"

#include <math.h>

/* Try these. */
static const float bounce = 26;      /* how hard overlapping cells push apart */
static const float wall_bounce = 40; /* how hard the walls push */
static const float jitter = 260;     /* random knocks from the plasma */

static void avoid(struct cell *cell, enum species species) {
    struct world *world = cell->world;
    const struct cell_kind *own = world->kinds[cell->species], *theirs = world->kinds[species];
    struct cell_pool *pool = &world->cells[species];
    for (struct cell *other = cell_pool_next(pool, NULL); other; other = cell_pool_next(pool, other)) {
        float dx = cell->x - other->x, dy = cell->y - other->y, reach = own->radius + theirs->radius;
        if (other == cell || dx * dx + dy * dy >= reach * reach)
            continue;
        float share = 2 * theirs->weight / (own->weight + theirs->weight);
        cell_swim(cell, other->x, other->y, -bounce * share * (reach - length(dx, dy)));
    }
}

void cell_drift(struct cell *cell, float drag) {
    struct world *world = cell->world;
    const struct vessel *vessel = &world->vessel;
    float seconds = world->seconds;

    avoid(cell, cell->species);
    if (cell->species != VIRUS) /* which slips between the others */
        avoid(cell, cell->species == RED_CELL ? WHITE_CELL : RED_CELL);

    float off_centre = cell->y - vessel_middle(vessel, cell->x);
    float room = vessel_radius(vessel, cell->x) - world->kinds[cell->species]->radius - 4;
    cell->speed_y -= (off_centre - clamp(off_centre, -room, room)) * wall_bounce * seconds;

    float current = vessel_current(vessel, cell->x, cell->y) * (0.8f + 0.4f * cell->temper);
    float slope = vessel_middle(vessel, cell->x + 1) - vessel_middle(vessel, cell->x);
    float grip = 1 - expf(-drag * seconds);
    cell->speed_x += (current - cell->speed_x) * grip + world_random(world, -jitter, jitter) * seconds;
    cell->speed_y += (current * slope - cell->speed_y) * grip + world_random(world, -jitter, jitter) * seconds;
    cell->x += cell->speed_x * seconds;
    cell->y += cell->speed_y * seconds;
    cell->age += seconds;
}

void cell_swim(struct cell *cell, float x, float y, float effort) {
    float push = effort * cell->world->seconds / fmaxf(length(x - cell->x, y - cell->y), 1);
    cell->speed_x += (x - cell->x) * push;
    cell->speed_y += (y - cell->y) * push;
}

float cell_distance(const struct cell *cell, const struct cell *other) {
    return length(cell->x - other->x, cell->y - other->y);
}

struct cell *cell_nearest(const struct cell *cell, enum species species, float range) {
    struct cell_pool *pool = &cell->world->cells[species];
    struct cell *nearest = NULL;
    for (struct cell *other = cell_pool_next(pool, NULL); other; other = cell_pool_next(pool, other)) {
        float distance = cell_distance(cell, other);
        if (other != cell && distance < range && other->x > 0 && other->x < SCREEN_WIDTH) {
            nearest = other;
            range = distance;
        }
    }
    return nearest;
}

void cell_remove(struct cell *cell) {
    cell_pool_remove(&cell->world->cells[cell->species], cell);
}
