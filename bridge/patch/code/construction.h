/* Sees to it that each C++ global is constructed once. */
#pragma once

#include "patch/code/plan.h"
#include "source/answer.h"

enum construction {
    CONSTRUCTION_SETTLED,
    CONSTRUCTION_NEEDS_MARKS, /* the unit has to be compiled again, from the text of construction_mark() */
    CONSTRUCTION_REFUSED
};

/* Chooses what the switch runs of a unit's startup code. */
enum construction construction_plan(const struct plan *plan, struct planned_unit *unit,
                                    struct diagnostic_list *diagnostics);
/* Where the first global is that calls for marks. */
struct location construction_location(const struct plan *plan, const struct planned_unit *unit);
/* Takes the unit's preprocessed text, and the answer to QUESTION_GLOBALS about it. The caller frees the result, which
 * is null after an error. */
char *construction_mark(const struct plan *plan, struct planned_unit *unit, const char *text,
                        const struct answer *globals, struct diagnostic_list *diagnostics);
