/* Finds objects that were compiled without Graft's flags, and that a build takes to be up to date.
 *
 * Such an object has code but no list of patchable entries. It counts only if the project has a source of the name that
 * the object gives, since a library that came prebuilt can't be compiled again. */
#pragma once

#include "base/list.h"
#include "base/map.h"

DEFINE_LIST(suspect_list, struct suspect *);

/* Zero it to start. */
struct unpatchable_objects {
    struct string_map seen; /* the paths that need no further look, owned */
    struct suspect_list suspects;
};

void unpatchable_objects_deinit(struct unpatchable_objects *objects);

/* All paths are resolved. The object at this one is being compiled with Graft's flags, so it needs no look. */
void unpatchable_objects_trust(struct unpatchable_objects *objects, const char *path);
/* Looks into an object, or into each member of an archive. Passes over any other file. */
void unpatchable_objects_examine(struct unpatchable_objects *objects, const char *path);
/* Looks at the objects that a compile database names. */
void unpatchable_objects_examine_database(struct unpatchable_objects *objects, const char *path);

/* Appends the names of the objects that were found and whose source is in `folder`, such as "/game/libcore.a(ai.o)".
 * They are borrowed. */
void unpatchable_objects_list(const struct unpatchable_objects *objects, const char *folder, struct string_list *names);
