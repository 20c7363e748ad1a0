/* Writes helper functions that construct the members which an edit adds to a C++ class, and destroy those that it
 * removes. Only the compiler knows how to do either. So the helpers are inserted into a unit's preprocessed text, the
 * unit is compiled once more, and the runtime calls them for each live object. */
#pragma once

#include "patch/data/changes.h"
#include "source/answer.h"

struct helper_needs {
    bool any;                 /* this unit is the one to hold the helpers of some class, if any are needed */
    bool adds;                /* a class gains members, whose initializers only the front end can tell */
    bool in_function;         /* that class is local to a function */
    struct location location; /* of that class */
};

/* What a unit needs, as far as its debug info tells. */
struct helper_needs helpers_survey(struct changes *changes, const struct planned_unit *unit);
/* Returns the preprocessed text with the helpers in it, which the caller frees. `classes` is the answer to
 * QUESTION_CLASSES about the text, or null if no member is added. Returns null if no helper is needed, or with an error
 * if a member can't be found in the text. */
char *helpers_insert(struct changes *changes, const struct planned_unit *unit, const char *text,
                     const struct answer *classes, struct diagnostic_list *diagnostics);

/* A helper's key is a hash: of an added member's class and name, or of a removed member's type. */
uint64_t helper_key(uint64_t class_id, const char *member);
uint64_t helper_key_of_removed(struct changes *changes, struct type *type);
/* The key of one of the plan's functions, or 0 if it is not a helper. */
uint64_t helper_key_of_definition(struct changes *changes, struct definition *function);
/* Whether the helper runs none of the game's code, and so may run while the other threads are paused. */
bool helper_is_literal(const struct definition *helper);
/* Whether the helper's member has no initializer, and its class is one of the C++ library's. */
bool helper_only_clears(const struct definition *helper);
bool needs_constructor(const struct type *type);
bool needs_destructor(const struct type *type);
