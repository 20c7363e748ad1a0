/* A draft compile is a unit compiled ahead of a save, with drafts in place of their files.
 *
 * Nothing has to tell a draft compile that it is out of date. It records all that it was made from: the command, the
 * text of each of the project's files, and the compiler's footprint on the rest of the disk. A save takes the object
 * only if all of those are the same at that moment, so it is the object that the save's own compile would give. A draft
 * compile that fails is never taken: errors always come from a compile of the saved file. */
#pragma once

#include "build/ahead/draft.h"
#include "build/units/unit_set.h"

enum {
    DRAFT_COMPILE_LIMIT = 128
};

struct draft_compiles;

/* `ended` is called from the loop whenever a compiler has ended. */
struct draft_compiles *draft_compiles_create(struct unit_set *units, void (*ended)(void *user), void *user);
/* Call it before the compiler is destroyed. */
void draft_compiles_destroy(struct draft_compiles *self);

/* The next three are about the compile of the unit as it would be if these drafts were saved. */

/* Starts that compile, unless there is one or the limit is reached. */
void draft_compiles_start(struct draft_compiles *self, struct unit *unit, enum object_flavor flavor,
                          const struct draft_list *drafts);
/* Keeps that compile, if there is one, from the next draft_compiles_drop_unwanted(). */
void draft_compiles_want(struct draft_compiles *self, struct unit *unit, enum object_flavor flavor,
                         const struct draft_list *drafts);
/* Its object for a generation, borrowed; or null. */
struct object_file *draft_compiles_object(const struct draft_compiles *self, const struct unit *unit,
                                          const struct draft_list *drafts);

/* The object that a compile of the unit's saved text would give now, or null. The caller releases it. */
struct object_file *draft_compiles_take(struct draft_compiles *self, struct unit *unit, enum object_flavor flavor);

void draft_compiles_drop_unwanted(struct draft_compiles *self);
/* Stops the compiles that would compete with a round for processors. */
void draft_compiles_give_way(struct draft_compiles *self);
/* Forgets the compiles that are unfinished or have failed, so that they are tried again. */
void draft_compiles_drop_without_object(struct draft_compiles *self);

bool draft_compiles_is_empty(const struct draft_compiles *self);
bool draft_compiles_is_running(const struct draft_compiles *self);
