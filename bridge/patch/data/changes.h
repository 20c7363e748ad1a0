/* Finds what an edit does to the game's types, by comparing the debug info of the new objects with that of the running
 * code. Each unit describes its own copy of a type, so this also decides which descriptions mean the same type.
 *
 * An old or live type is one read from the running game, and a new one is read from the plan's objects. */
#pragma once

#include "patch/code/plan.h"
#include "patch/data/layouts.h"

/* A live type, and the type that takes its place. */
struct change {
    struct type *old, *new;
    struct catalog_entry *entry; /* of the new one */
};
DEFINE_LIST(change_list, struct change *);

struct changes {
    struct layouts *layouts;
    struct plan *plan;
    struct catalogs fresh;      /* the types of the plan's objects */
    struct change_list changed; /* the types that differ, and all of the C++ library's, which may hide one that does */

    struct match_list matches; /* of all the plan's units, once changes_complete() has run */

    /* Private. */
    struct type_by_number live, successors, predecessors;
};

/* Returns whether any type or variable differs. For most edits none does, and nothing else here runs. */
bool changes_init(struct changes *changes, struct layouts *layouts, struct plan *plan);
/* Reads the types of all units, and fills in `changed`. Returns false, with an error, if the units would not agree on a
 * layout afterwards. */
bool changes_complete(struct changes *changes, struct diagnostic_list *diagnostics);
void changes_deinit(struct changes *changes);

/* The type of a variable of the game, and of one in the plan. */
struct type *changes_old_type(struct changes *changes, Dwarf_Die *variable);
struct type *changes_new_type(struct changes *changes, Dwarf_Die *variable);
/* The type of a DIE from the same debug info as `near`, whether that is the game's or the plan's. */
struct type *changes_type_beside(struct changes *changes, const struct type *near, Dwarf_Die *die);
/* Whether the two differ in layout, or in what their pointers point at. */
bool changes_between(const struct type *old, const struct type *new);

/* layouts_live(), cached. */
struct type *changes_live(struct changes *changes, struct type *old);
/* The description of `type` that holds once the edit is in: the plan's if it has one, and otherwise the live one. */
struct type *changes_after(struct changes *changes, struct type *type);
/* Whether the virtual functions of a class of the game, or those of its bases, get other slots. */
bool changes_shift_virtuals(struct changes *changes, struct type *type);
/* An id that is equal for all descriptions of one type, in all units, before and after the edit. */
uint64_t changes_identify(struct changes *changes, struct type *type);
/* Whether a class of the game has the id `base`, or derives from the class that has. */
bool changes_derives_from(struct changes *changes, struct type *type, uint64_t base);
/* Whether a type of the game or of the plan is in namespace std or the like. */
bool changes_is_library(struct changes *changes, struct type *type);
/* Whether a unit's source may see a changed type. Debug info doesn't tell, because clang leaves out a type that only
 * expressions use. */
bool changes_may_reach(const struct changes *changes, const struct change *change, const struct live_unit *unit);
