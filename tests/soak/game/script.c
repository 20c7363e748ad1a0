/* The coroutine. It is suspended whenever an edit goes in, and alone holds its entity. */
#define FLAW
#define STAMP 0
#define PLOT long scenes

#include "game.h"

struct plot {
    PLOT;
};

__attribute__((noinline)) static void play_scene(struct plot *plot) {
    FLAW;
    print_number(" script=", STAMP);
    print_number(" scene=", ++plot->scenes);
}

void script_run(void) {
    struct plot plot = {0};
    struct entity *actor = entity_create(ENTITIES - 1);
    for (;;) {
        script_yield();
        play_scene(&plot);
        entity_turn(actor);
        hazard_visit(SCRIPT_GUARDED);
    }
}
