/* The state of the game as a line of text, for watching it with no display. README.md explains the fields. */
#include "game.h"

#include <math.h>

/* Changes when any cell moves by a hundredth of a pixel. */
static unsigned hash_places(struct world *world) {
    unsigned places = 0;
    for (struct cell_pool *pool = world->cells; pool < world->cells + SPECIES_COUNT; pool++)
        for (struct cell *cell = cell_pool_next(pool, NULL); cell; cell = cell_pool_next(pool, cell))
            places = (places * 31 + (unsigned)lroundf(cell->x * 100)) * 31 + (unsigned)lroundf(cell->y * 100);
    return places;
}

/* Where the white cell nearest to the middle is, and the behaviour that a click there would open. */
static void write_hunter(struct world *world) {
    struct cell middle = {.world = world, .x = SCREEN_WIDTH / 2.0f, .y = SCREEN_HEIGHT / 2.0f};
    const struct cell *hunter = cell_nearest(&middle, WHITE_CELL, SCREEN_WIDTH);
    const struct cell *hit = hunter ? world_cell_at(world, roundf(hunter->x), roundf(hunter->y)) : NULL;
    if (hit)
        fprintf(game.report, "hunter=%.0f,%.0f,%s ", roundf(hunter->x), roundf(hunter->y), cell_doing(hit));
}

void report_write(float heart_rate) {
    struct world *world = &game.world;
    const struct cell *selected = inspector_cell();
    fprintf(game.report, "frame=%d step=%d bpm=%.0f red=%u white=%u virus=%u eaten=%d restores=%d ", game.frame,
            game.steps, heart_rate, cell_pool_count(&world->cells[RED_CELL]),
            cell_pool_count(&world->cells[WHITE_CELL]), cell_pool_count(&world->cells[VIRUS]), world->eaten,
            game.restores);
    write_hunter(world);
    if (selected)
        fprintf(game.report, "selected=%s,%s ", world->kinds[selected->species]->name, cell_doing(selected));
    fprintf(game.report, "cell_bytes=%zu places=%08x\n", sizeof(struct cell), hash_places(world));
    fflush(game.report);
}
