/* Saves with more work done ahead of them than a plain save has, or less. The game is written already; see reload.h. */
#pragma once

#include "benchmark/reload.h"

/* Like saves_measure(), but each text goes ahead as a draft. The driver must be DAP. */
void drafts_measure(struct rig *rig, const char *what, double target);
/* Adds two rows for the first save after a start: with an empty cache, and with the one that the run before left. */
void first_saves_measure(struct rig *rig, const char *name, double cold_target, double warm_target);
