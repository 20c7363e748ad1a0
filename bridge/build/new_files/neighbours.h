/* A file that is in no image needs flags to be compiled with, and a module of the game to join. It takes both from its
 * neighbour: a claimed unit of the same build target, or else the nearest one in the tree of folders. */
#pragma once

#include "build/units/unit_set.h"

/* The claimed unit that is nearest to the path, preferably of its language; or null. Sets *beside, unless `beside` is
 * null, if some unit has a source file in the path's own folder. */
struct unit *neighbour_find_nearest(const struct unit_set *units, const char *path, bool *beside);
/* A claimed unit of a target for which a database lists the file, or null. */
struct unit *neighbour_find_in_target(const struct unit_set *units, const char *path);

/* The unit of a file that is in no image, which is made, idle, unless it exists. Null if the file can't be read. */
struct unit *neighbour_add_unit(struct unit *neighbour, const char *path);
/* Likewise with the best neighbour. Null also if there is none. */
struct unit *neighbour_add_unit_nearby(struct unit_set *units, const char *path);
