/* The source files that debug info names. Debug info spells them as the compiler saw them: relative to the build's
 * folder, through links, or renamed by -ffile-prefix-map. Each spelling is resolved once, and kept. */
#pragma once

#include "base/list.h"

#include <elfutils/libdw.h>

struct sources;

struct sources *sources_create(void);
void sources_destroy(struct sources *sources);
/* Takes over the OLD=NEW pairs with which the build has renamed folders. Call it before resolving anything. */
void sources_take_prefix_maps(struct sources *sources, struct string_list *maps);
/* Saves memory on debug info with many units. `dwarf` must stay open for as long as `sources`. */
void sources_expect_many(struct sources *sources, Dwarf *dwarf);

/* These give a resolved path that lasts as long as `sources`, or null if there is no such file. */
const char *sources_resolve(struct sources *sources, Dwarf_Die *unit, const char *name);
/* `number` counts in the file table of the unit's line program. */
const char *sources_numbered(struct sources *sources, Dwarf_Die *unit, size_t number);
