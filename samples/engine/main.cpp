/* Engine: components from plugins, updated and drawn in batches. Start it with F5, change something, and save. */
#include "engine.h"

#include <graft.h>

int main(int argc, char **argv) {
    int status = engine_init(argc, argv);
    while (status == 0 && engine_frame())
        graft_poll(); /* saved edits go in here, between two frames */
    engine_deinit();
    return status;
}
