/* Shows, in a unit's startup code, which parts construct the new globals. */
#pragma once

#include "patch/code/globals.h"
#include "source/answer.h"

/* What to do with the code that follows a mark. */
enum mark_kind {
    MARK_NONE,
    MARK_RUN = 'r',  /* it constructs a new global */
    MARK_SKIP = 's', /* or a live one */
    MARK_ASK = 'a'   /* or else only what the statement has instantiated, if anything */
};

/* The kind and a number follow this. With a dot in its name, a symbol is no definition of the unit's. */
#define MARK_FUNCTION "graft.mark."

/* Returns the preprocessed text with a mark before each declaration, and one at the end. `globals` is the front end's
 * answer about it. `wanted` and `unwanted` hold struct global. Returns null, and one of `wanted` in *obstacle, if it
 * can't be set apart. */
char *marks_insert(const char *text, const struct answer *globals, const struct global_list *wanted,
                   const struct global_list *unwanted, const struct global **obstacle);
