/* A C++ unit's variables outside functions, and which of them the game has never constructed. */
#pragma once

#include "patch/code/plan.h"

struct global {
    Dwarf_Die die;
    const char *name;
    struct location location;
    struct definition *definition; /* null if the optimizer has dropped it */
    bool is_new;

    /* Private. */
    bool paired;
};

/* Fills unit->globals, if the unit has startup code, and gives those that a macro has numbered their live ones. */
void globals_read(const struct plan *plan, struct planned_unit *unit);
/* Null if the optimizer has dropped it. */
struct match *global_match(const struct planned_unit *unit, const struct global *global);
/* What follows a variable's name in its definition, as an excerpt. Null if the text is not known. */
char *global_initializer(const struct plan *plan, const struct version *version, Dwarf_Die *variable);
/* Whether it is a template's, so that it is constructed wherever the compiler has instantiated it. */
bool global_is_instance(const struct definition *variable);
