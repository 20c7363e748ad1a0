/* Names into which a macro has pasted __LINE__ or __COUNTER__, such as the `registrar_42` of a REGISTER(...) macro.
 * They change with edits elsewhere in the file, so matching by name would take one for another, or for a new one. This
 * covers variables, functions, classes and namespaces at namespace scope. */
#pragma once

#include "patch/code/plan.h"

/* Finds the numbered names in the unit's new version, and pairs them with those in the running one. */
struct numbered_names *numbered_names_create(const struct plan *plan, const struct planned_unit *unit);
/* Accepts null. */
void numbered_names_destroy(struct numbered_names *names);

/* Whether `name` is the numbered name of a static variable. If so, *live_name is the name that the variable has in the
 * game, or null if it is new. */
bool numbered_find_variable(const struct numbered_names *names, const char *name, const char **live_name);
/* Whether the unit has to be compiled again, from the text of numbered_rename(), before it can be matched. */
bool numbered_need_renaming(const struct planned_unit *unit);
/* Takes the unit's preprocessed text, and returns it with the names that the game knows. The caller frees it. */
char *numbered_rename(const struct plan *plan, const struct planned_unit *unit, const char *text);
