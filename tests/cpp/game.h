/* Shorthand for tests whose subject is one file, game.cpp. */
#pragma once

#include "support/rig.h"

/* Writes game.cpp as `text` after an include of stdio.h, and starts the game. */
void start_with(struct rig *rig, const char *text);
/* Edits game.cpp and saves, which must reload. */
void reload_with(struct rig *rig, const char *old, const char *replacement);
