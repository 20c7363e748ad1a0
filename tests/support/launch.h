/* The running game, as the rest of the rig sees it. */
#pragma once

#include "support/parts.h"

void rig_launch_init(struct rig *rig);
void rig_launch_deinit(struct rig *rig);
/* Sends SIGTERM to the process group of `graft run`, or of a game that runs alone, if there is one. */
void rig_terminate_game(struct rig *rig);
