/* Follows what runs in the game: the units that are loaded and unloaded, and the objects that reloads apply.
 * project/project.h describes each function under the name that the project's user calls. */
#pragma once

#include "build/units/header_scan.h"

struct unit *running_claim(struct unit_set *units, struct header_scan *scan, const struct unit_origin *origin);
void running_release(struct unit *unit);
void running_apply(struct object_file *object, unsigned generation);
bool running_deoptimize(struct unit_set *units, const char *file, bool enabled);
