/* The lambdas that a version's symbols mention. */
#pragma once

#include "plan/plan.h"

struct closure {
    char *name, *scope; /* demangled; the scope is the name up to the closure's own part */
    char *form;         /* its own part without the number */
    unsigned long number;
    const struct definition *witness; /* one whose symbol mentions it */
    struct list instances;            /* of struct definition: functions that mention no other closure */
    bool may_be_stored;

    bool is_known; /* the debug info has shown the rest */
    bool is_library;
    Dwarf_Die type, call; /* the second is its operator(), and may be zeroed */
    struct location location;
    unsigned long rank;   /* among those of its line; 0 if that is not known */
    char *context, *body; /* excerpts: its statement up to it, and itself. Null if the text is not known. */
    unsigned generation;

    struct closure *partner; /* the same lambda in the other version */
    unsigned long new_number;
    bool settled;
};

/* Adds those that the list lacks, as struct closure. Those of a scope are in the order of the text. */
void closures_read(const struct plan *plan, const struct version *version, struct list *closures);
void closure_destroy(void *closure);
bool closure_is_type(Dwarf_Die *type);

/* Sets `partner` in the lambdas of one scope that are the same, edited or not, and have the same captures. */
void closures_pair(const struct list *olds, const struct list *news);
