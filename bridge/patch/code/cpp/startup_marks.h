/* Makes visible, in a unit's startup code, which parts construct the new globals.
 *
 * A compiler constructs a unit's globals in the order of their definitions. A mark is one more global, inserted into
 * the preprocessed text and initialized by a call. So the code for whatever is defined between two marks lies between
 * those two calls, where startup.c finds it. */
#pragma once

#include "patch/code/cpp/globals.h"
#include "source/answer.h"

/* What to do with the code that follows a mark. */
enum mark_kind {
    MARK_NONE,
    MARK_RUN = 'r',  /* it constructs a new global */
    MARK_SKIP = 's', /* it constructs a live global */
    MARK_ASK = 'a'   /* neither; it is to run only if it constructs a new template instance or inline variable */
};

/* The symbol of the function that a mark calls is this, the mark's kind and a number. Because of the dots, it is not
 * taken for one of the unit's definitions. */
#define MARK_FUNCTION "graft.mark."

/* Returns the preprocessed text with a mark before each declaration, and one at the end. The caller frees it. `globals`
 * is the front end's answer about that text. Returns null, with a global of `to_run` in *obstacle, if that global can't
 * be constructed without one of `to_skip`. */
char *startup_marks_insert(const char *text, const struct answer *globals, const struct global_list *to_run,
                           const struct global_list *to_skip, const struct global **obstacle);
