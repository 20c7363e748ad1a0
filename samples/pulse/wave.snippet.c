/* A snippet runs once, in the live game. Click Run Snippet, press W in the game, or: graft eval wave.snippet.c */
#include "game.h"

#include <math.h>

void snippet(void *context) {
    struct world *world = context; /* game.c sets it */
    float x = SCREEN_WIDTH / 2.0f, y = vessel_middle(&world->vessel, x);
    int count = 24;
    for (int i = 0; i < count; i++) {
        float angle = TAU * i / count;
        world_spawn(world, VIRUS, x + 120 * cosf(angle), y + 120 * sinf(angle));
    }
    printf("A wave of %d makes %u viruses\n", count, cell_pool_count(&world->cells[VIRUS]));
}
