/* Pulse: white blood cells hunt viruses among red cells. Start it with F5, change something, and save. */
#include "game.h"

#include <graft.h>

int main(int argc, char **argv) {
    int status = game_init(argc, argv);
    while (status == 0 && game_frame())
        graft_poll(); /* saved edits go in here, between two frames */
    game_deinit();
    return status;
}
