/* Runs a copy of the sample `pulse` as the project, with no display, and looks into it. */
#pragma once

#include "support/rig.h"

/* Builds pulse and starts it under `graft run`. `options` are pulse's own. */
void pulse_start(struct rig *rig, const char *options);
/* A field of a status line that the game began after now. */
const char *pulse_field(struct rig *rig, const char *name);
/* Runs statements, which hold no ', in the scope of game.c. Returns what they print. */
const char *pulse_run(struct rig *rig, const char *statements);
