/* Generates a CMake project in C, of any size. Beside the files that the test has written, it has systems of 50 units.
 * Each unit has 30 functions, and includes the engine's headers and its system's, src/systemN/systemN.h. */
#pragma once

#include "support/rig.h"

/* Call it first. If GRAFT_BENCHMARK_PROJECTS names a folder, the project lies there and is kept for the next run. */
void generator_choose_folder(struct rig *rig, int unit_count);
/* Writes that many units, counting `own_sources` ("game.c main.c"), and a build.sh that runs CMake and Ninja. A file
 * that has the right text is left alone. The units of system N use the macro SYSTEMN_RATE, which is 1, and
 * systemN_rate() returns the sum of what they see. */
void generator_write(struct rig *rig, int unit_count, const char *own_sources);
/* How long Ninja took when the project was first built. */
double generator_clean_build_ms(struct rig *rig);
