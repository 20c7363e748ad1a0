/* Tells which layout each type has in the running game. After a few reloads the game has several descriptions of a
 * type, one in each version of each unit, and only some of them still match the live objects. */
#pragma once

#include "patch/data/catalog.h"

/* It lasts from one reload to the next. */
struct layouts {
    struct catalogs catalogs; /* of everything that is loaded */
    struct entry_map chains;  /* the entries of each key, linked by `next`, newest generation first */
};

struct layouts *layouts_create(struct sources *sources);
/* Accepts null. */
void layouts_destroy(struct layouts *layouts);
/* Empties the cache. Must be called when an image is removed from the program. */
void layouts_forget(struct layouts *layouts);

/* Makes all versions of a unit known, and returns the catalog of the one that runs. Null if it has none. */
struct catalog *layouts_learn(struct layouts *layouts, struct live_unit *unit);
/* Of the known versions, the newest entry with this key from this file, or null. */
struct catalog_entry *layouts_newest(struct layouts *layouts, const char *key, const char *file);
/* The live definition with this key, if there is just one. */
struct catalog_entry *layouts_definition(struct layouts *layouts, struct program *program, const char *key);
/* The description of `type` that has the layout which its objects have now. A struct that is only declared gives its
 * definition, if there is just one. */
struct type *layouts_live(struct layouts *layouts, struct program *program, struct type *type);
