/* A small game in C and C++, with a static library in a folder of its own, for a test to build in its own way. */
#pragma once

#include "support/rig.h"

/* Writes game.cpp and engine/, with the latter's CMakeLists.txt. The rig adds main.c when it runs build.sh. */
void write_sources(struct rig *rig);
/* Installs the Graft under test in the folder `tools`, by way of another, and has the rig use it. */
void install_graft(struct rig *rig);
/* Starts build/game, and reloads an edit in the game and one in the library. */
void expect_reloads(struct rig *rig);
/* `program` holds no trace of Graft. */
void expect_plain_program(struct rig *rig, const char *program);
