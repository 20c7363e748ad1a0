/* Finds objects that were compiled without Graft's flags, and that a build takes to be up to date.
 *
 * Such an object has code but no list of patchable entries. It counts only if the project has a source of the name that
 * the object gives, since a library that came prebuilt can't be compiled again. */
#pragma once

#include "base/list.h"
#include "base/map.h"

DEFINE_LIST(suspect_list, struct suspect *);

/* A zeroed one has seen nothing. */
struct stale_objects {
    struct string_map seen; /* the paths that need no further look, owned */
    struct suspect_list suspects;
};

void stale_objects_deinit(struct stale_objects *stale);

/* The paths are resolved. This one is being compiled with the flags. */
void stale_objects_trust(struct stale_objects *stale, const char *path);
/* Looks into an object, or into each member of an archive. Passes over any other file. */
void stale_objects_examine(struct stale_objects *stale, const char *path);
/* Looks at the objects that a compile database names. */
void stale_objects_examine_database(struct stale_objects *stale, const char *path);

/* Appends the names of those found whose source is in `folder`, such as "/game/libcore.a(ai.o)". They are borrowed. */
void stale_objects_list(const struct stale_objects *stale, const char *folder, struct string_list *names);
