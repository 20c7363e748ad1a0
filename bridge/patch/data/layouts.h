/* Which layout each type has in the running game. */
#pragma once

#include "patch/data/catalog.h"

struct layouts {
    struct catalogs catalogs; /* of everything that is loaded */
    struct entry_map chains;  /* key -> entry, linked by `next`, newest generation first */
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
/* The one type that stands for all of `type`'s kind in the game, with the layout that its objects have now. A struct
 * that is only declared gives its definition, if there is just one. */
struct type *layouts_live(struct layouts *layouts, struct program *program, struct type *type);
