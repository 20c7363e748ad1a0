/* A source file that is renamed while the game runs stays the same unit, so that its statics keep their values. A
 * rename is guessed from the text: a new file defines a function of a file that is gone.
 *
 * A unit also moves to another file when the build names its file by a symbolic link, and the link is replaced. */
#pragma once

#include "build/units/unit_set.h"

/* If a new file is an old one under another name, moves the old one's units to it and returns true. */
bool renames_follow(struct unit_set *units, const char *path);
/* Whether a unit has lost a file of this name, as when its folder is moved. */
bool renames_lost_file_named(const struct unit_set *units, const char *name);

/* The symbolic link by which a unit's command names its file, or named it once. */
struct source_link {
    struct unit *unit;
    char *path;
};
DEFINE_LIST(source_link_list, struct source_link);

/* Adds the unit's link, if it has one and none is listed yet. */
void source_links_add(struct source_link_list *links, struct unit *unit);
/* Moves the units whose links lead to another file now, or have been replaced by one. Returns whether there are any. */
bool source_links_follow(const struct source_link_list *links);
void source_links_deinit(struct source_link_list *links);
