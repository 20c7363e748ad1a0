/* What an edit does to the game's types: which type of the new objects takes over from which live one. */
#pragma once

#include "patch/code/plan.h"
#include "patch/data/layouts.h"

struct change {
    struct type *old, *new;
    struct catalog_entry *entry; /* of the new one */
};
DEFINE_LIST(change_list, struct change *);

struct changes {
    struct layouts *layouts;
    struct plan *plan;
    struct catalogs fresh;      /* of the plan's new versions */
    struct change_list changed; /* those that differ, and the C++ library's, which may hold one unseen */

    struct match_list matches; /* of all the plan's units, once changes_complete() has run */

    /* Private. */
    struct type_by_number live, successors, predecessors;
};

/* Whether any type or variable differs. This is all that runs for most edits. */
bool changes_init(struct changes *changes, struct layouts *layouts, struct plan *plan);
/* Studies the whole game. Returns false, with an error, if the units would not agree on a layout afterwards. */
bool changes_complete(struct changes *changes, struct diagnostic_list *diagnostics);
void changes_deinit(struct changes *changes);

/* The type of a variable of the game, and of one in the plan. */
struct type *changes_old_type(struct changes *changes, Dwarf_Die *variable);
struct type *changes_new_type(struct changes *changes, Dwarf_Die *variable);
/* The type of a DIE that lies beside that of `near`, whether that is in the game or in the plan. */
struct type *changes_type_beside(struct changes *changes, const struct type *near, Dwarf_Die *die);
/* Whether the two differ in layout, or in what their pointers point at. */
bool changes_between(const struct type *old, const struct type *new);

/* layouts_live(), cached. */
struct type *changes_live(struct changes *changes, struct type *old);
/* The one type that stands for all of `type`'s kind once the edit is in. It may be from the game or from the plan. */
struct type *changes_after(struct changes *changes, struct type *type);
/* Whether the virtual functions of a class of the game, or those of its bases, get other slots. */
bool changes_shift_virtuals(struct changes *changes, struct type *type);
/* A number that a type has in common with its own kind in all units, and with what the edit turns it into. */
uint64_t changes_identify(struct changes *changes, struct type *type);
/* Whether a class of the game is the one with that number, or has it for a base. */
bool changes_derives_from(struct changes *changes, struct type *type, uint64_t base);
/* Whether a type of the game or of the plan is in namespace std or the like. */
bool changes_is_library(struct changes *changes, struct type *type);
/* Whether a unit's source may see a changed type. Debug info doesn't tell: clang leaves out what only code uses. */
bool changes_may_reach(const struct changes *changes, const struct change *change, const struct live_unit *unit);
