/* The lambdas that a version's symbols mention. */
#pragma once

#include "patch/code/plan.h"

struct closure {
    char *name, *scope; /* demangled; the scope is the name up to the closure's own part */
    char *form;         /* its own part without the number */
    unsigned long number;
    const struct definition *witness; /* one whose symbol mentions it */
    struct definition_list instances; /* functions that mention no other closure */
    bool may_be_stored;

    bool is_known; /* the debug info has shown the rest */
    bool is_library;
    Dwarf_Die type, call; /* the second is its operator(), and may be zeroed */
    struct location location;
    unsigned long rank;   /* among those of its line; 0 if that is not known */
    unsigned depth;       /* how many lambdas of its line it lies in */
    char *context, *body; /* as in struct lambda. Null until they are read, and if the text is not known. */
    const struct version *version;

    struct closure *partner; /* the same lambda in the other version */
    unsigned long new_number;
    bool settled;
};
DEFINE_LIST(closure_list, struct closure *);
DEFINE_MAP(closure_map, const char *, struct closure *);

/* Adds those that the list lacks, as struct closure. Those of a scope are in the order of the text. */
void closures_read(const struct plan *plan, const struct version *version, struct closure_list *closures);
void closure_destroy(struct closure *self);
bool closure_is_type(Dwarf_Die *type);

/* closure_texts.c */
/* Whether the file is unchanged from its start through their first line, or from that line to its end. Also true if
 * the text of neither is known. */
bool closure_keeps_place(const struct plan *plan, const struct closure *old, const struct closure *fresh);
/* Whether that would not hold if its file had this text. */
bool closure_is_in_edit(const struct plan *plan, const struct closure *closure, const char *text);
/* Sets `context` and `body` in those of one scope. Adds an error if the front end has a problem. */
void closures_read_texts(const struct plan *plan, const struct closure_list *scope,
                         struct diagnostic_list *diagnostics);

/* closure_pairs.c */
/* Sets `partner` in the lambdas of one scope that are the same, edited or not, and have the same captures. */
void closures_pair(const struct plan *plan, const struct closure_list *olds, const struct closure_list *news,
                   struct diagnostic_list *diagnostics);
