/* Functions that construct the members which an edit adds to a C++ class, and destroy those that it removes. Only the
 * compiler knows how, so they are written into a unit's preprocessed text, and the unit is compiled once more. */
#pragma once

#include "patch/data/changes.h"
#include "source/answer.h"

struct helper_needs {
    bool any;         /* the unit is the one to have helpers for some class, should they turn out to be needed */
    bool adds;        /* members, whose initializers only the front end can tell; then the rest is set */
    bool in_function; /* to a local class */
    struct location location; /* of a class that gains one */
};

struct helper_needs helpers_survey(struct changes *changes, const struct planned_unit *unit);
/* The preprocessed text with them, to be freed. `classes` is the answer to QUESTION_CLASSES about it, or null unless
 * members are added. Null if none is needed; also, with an error, if a member can't be found in it. */
char *helpers_insert(struct changes *changes, const struct planned_unit *unit, const char *text,
                     const struct answer *classes, struct diagnostic_list *diagnostics);

/* What a helper is known by: an added member's class and name, or a removed member's type. */
uint64_t helper_key(uint64_t class_id, const char *member);
uint64_t helper_key_of_removed(struct changes *changes, struct type *type);
/* 0 if the plan's function is no helper. */
uint64_t helper_key_of_definition(struct changes *changes, struct definition *function);
/* Whether it runs none of the game's code. */
bool helper_is_literal(const struct definition *helper);
/* Whether its member is of a library's class, and has no initializer. */
bool helper_only_clears(const struct definition *helper);
bool needs_constructor(const struct type *type);
bool needs_destructor(const struct type *type);
