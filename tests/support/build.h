/* The game's build, as the rest of the rig sees it. */
#pragma once

#include "support/parts.h"

void rig_build_init(struct rig *rig);
void rig_build_deinit(struct rig *rig);
void rig_build_unless_built(struct rig *rig);
