/* A game that loads whatever is saved under its watches, and shows at each frame what it has loaded since the last. */
#pragma once

#include "support/rig.h"

/* `setup` is C for the first frame, in which WATCH("path") adds a watch. A file whose text is "bad" gives an error on
 * its line 2, "blame" gives one in other.txt, and "crash" crashes. Each load shows as "FILE=TEXT@VERSION", with the
 * version of the code that did it. */
void asset_game_write(struct rig *rig, const char *setup);
/* Writes the game, starts it and runs the first frame. */
void asset_game_start(struct rig *rig, const char *setup);
/* Takes an `assets` event, and runs a frame that must show these loads. */
void expect_loads(struct rig *rig, const char *loads);
/* Writes a file, whose load must be the only one since the last frame. */
void expect_load_of(struct rig *rig, const char *name, const char *text);
