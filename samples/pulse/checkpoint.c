/* A crash leaves its call half done, so the game keeps a copy of the world from a moment ago, and goes back to it.
 *
 * The copy is a second struct world with pools of its own, and not a buffer of bytes. So when you add a field, Graft
 * converts the checkpoint's cells along with the live ones. */
#include "game.h"

#include <graft.h>

/* Try these. */
static const bool go_back_after_crash = true;
static const int steps_between_checkpoints = 180;

void checkpoint_take(void) {
    world_copy(&game.checkpoint, &game.world);
    game.checkpoint_step = game.steps;
}

void checkpoint_update(void) {
    if (game.steps - game.checkpoint_step >= steps_between_checkpoints)
        checkpoint_take();
}

void checkpoint_restore(void) {
    world_copy(&game.world, &game.checkpoint);
    game.checkpoint_step = game.steps;
    game.restores++;
    hud_announce("back to the checkpoint");
}

static void after_crash(void *unused) {
    (void)unused;
    if (!go_back_after_crash)
        return;
    checkpoint_restore();
    hud_announce("a crash: back to the checkpoint");
}

bool checkpoint_init(void) {
    return world_init(&game.checkpoint, game.canvas) && graft_after_crash(after_crash, NULL);
}

void checkpoint_deinit(void) {
    graft_remove_callback(after_crash, NULL);
    world_deinit(&game.checkpoint);
}
