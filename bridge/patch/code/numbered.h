/* Names into which a macro has pasted __LINE__ or __COUNTER__, so that they change with edits elsewhere. */
#pragma once

#include "patch/code/plan.h"

/* A variable, function, class or namespace, outside any function or class. */
struct numbered {
    char *name;
    char *live_name; /* under which the game has it; null if it is new */

    /* Private. */
    char *labels[3];
    bool is_variable, shows_number, is_taken, paired;
};
DEFINE_MAP(numbered_map, const char *, struct numbered *);

/* Fills unit->numbered. */
void numbered_read(const struct plan *plan, struct planned_unit *unit);
void numbered_destroy(struct numbered *self);
/* Whether the object is of no use as it is, since its names would be matched with the wrong ones. */
bool numbered_need_renaming(const struct planned_unit *unit);
/* Takes the unit's preprocessed text, and gives it with the names that the game knows. The caller frees it. */
char *numbered_rename(const struct plan *plan, const struct planned_unit *unit, const char *text);
