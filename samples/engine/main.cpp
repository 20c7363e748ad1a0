/* Engine: components from plugins, updated and drawn in batches. Start it with F5, change something, and save.
 *
 * main runs for as long as the game does, so it keeps its old code. That is why its loop is one call. */
#include "engine.h"

#include <graft.h>

int main(int argc, char **argv) {
    int status = engine_init(argc, argv);
    while (status == 0 && engine_frame())
        graft_poll(); /* saved edits go in here, between two frames */
    engine_deinit();
    return status;
}
