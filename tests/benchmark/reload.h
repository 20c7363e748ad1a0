/* Saves of a unit whose version() returns `0`, followed by the comment "version". */
#pragma once

#include "benchmark/benchmark.h"

/* Writes the unit, which may use SDL, and a main loop that calls it. */
void saves_write_game(struct rig *rig, const char *file, const char *text);
/* Starts the game, times the saves against plain compiles, and reports that. Gives the pauses of the game's thread. */
void saves_measure(struct rig *rig, const char *what, double target, struct samples *pauses);
