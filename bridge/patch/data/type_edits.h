/* Says in the user's terms what an edit does to a type: which fields it adds, removes, renames and so on. The summary
 * of a reload lists all of that, and an error opens with the edit that matters most. */
#pragma once

#include "patch/data/roots.h"

/* In order of importance. */
enum edit_verb {
    EDIT_ADDED,
    EDIT_RETYPED,
    EDIT_REMOVED,
    EDIT_RENUMBERED,
    EDIT_REORDERED,
    EDIT_RENAMED,
    EDIT_VERB_COUNT
};

extern const char *const edit_verbs[EDIT_VERB_COUNT];

/* What happens to one field or enumerator. */
struct type_edit {
    enum edit_verb verb;
    const char *name, *old_name; /* `old_name` is null unless it is renamed */
    Dwarf_Die die;               /* where to point the user */
};
DEFINE_LIST(type_edit_list, struct type_edit);

/* Appends the edits of a struct, union or enum. Any other type has none. */
void type_edits_list(const struct roots *roots, const struct conversion *conversion, struct type_edit_list *edits);

/* One edit, as a clause for a message. */
struct cause {
    struct location location;
    char *text; /* such as "enemy.armor is added"; the caller frees it */
};

/* The edit that makes a conversion necessary. It may be in a type that this one contains. */
struct cause cause_of(const struct roots *roots, const struct conversion *conversion);
/* The edit that gives a variable another type, as from `int[4]` to `int[8]`. The text is null if there is none. */
struct cause cause_of_variable(const struct roots *roots, const struct root *root);
