/* A C++ unit's variables at namespace scope, and which of them the game has never constructed. */
#pragma once

#include "patch/code/plan.h"

struct global {
    Dwarf_Die die;
    const char *name;
    struct location location;
    struct definition *definition; /* null if the optimizer has dropped the variable */
    bool is_new;
    bool paired; /* private */
};
DEFINE_LIST(global_list, struct global *);

/* Sets unit->globals to those of the new version; none if it has no startup code. Sets `is_new_global` in their
 * matches, and corrects the matches of those that a macro has numbered. */
void globals_read(const struct plan *plan, struct planned_unit *unit);
/* Accepts null. */
void globals_destroy(struct global_list *globals);
/* For a definition that is about to be destroyed, because another unit's overrides it. */
void globals_forget(struct global_list *globals, const struct definition *definition);
/* Whether the unit's new version has a global that the game has never constructed, with or without debug info. */
bool globals_have_new(const struct planned_unit *unit);

/* Null if the optimizer has dropped the variable. */
struct match *global_match(const struct planned_unit *unit, const struct global *global);
/* The tokens that follow a variable's name in its definition, which the caller frees. Null if the text is not known. */
char *global_initializer(const struct plan *plan, const struct version *version, Dwarf_Die *variable);
/* Whether the variable is an instance of a template, and so is constructed wherever the compiler instantiates it. */
bool global_is_instance(const struct definition *variable);
