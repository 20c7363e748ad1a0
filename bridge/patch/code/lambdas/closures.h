/* Lists the closures that a version's symbols mention. A closure is the class that the compiler makes for a lambda. */
#pragma once

#include "patch/code/plan.h"

struct closure {
    const struct version *version;

    /* From the symbols. For `make(int)::{lambda(float)#2}`, the scope is `make(int)::` and the number is 2. */
    char *name, *scope;
    char *form; /* the name between the scope and the number */
    unsigned long number;
    const struct definition *mentioned_by; /* one definition whose symbol has the name in it */
    bool may_be_stored;                    /* the game may keep a copy, as in a std::function */

    /* From the debug info. All are zero if the closure was not found there. */
    Dwarf_Die type;
    Dwarf_Die call; /* its operator(), which the debug info may lack */
    struct location location;
    unsigned long rank; /* sorts the closures of one line; 0 if their order is not known */
    unsigned depth;     /* how many lambdas of its line it lies in */

    char *context, *body;    /* as in struct lambda; null until closures_read_texts(), or if the text is not known */
    struct closure *partner; /* the same lambda in the other version; set by closures_pair() */
};
DEFINE_LIST(closure_list, struct closure *);

/* Adds the closures that the list lacks. Those of one scope are in the order of the text. `version` may be null. */
void closures_read(const struct plan *plan, const struct version *version, struct closure_list *closures);
void closure_destroy(struct closure *self);
/* Whether a type in the debug info is a closure. */
bool closure_is_type(Dwarf_Die *type);
