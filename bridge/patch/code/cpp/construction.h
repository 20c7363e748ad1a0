/* Sees to it that each C++ global is constructed exactly once: a reload constructs the globals that the edit adds, and
 * never the live ones. */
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
/* The place of the first new global that needs marks, for an error. */
struct location construction_location(const struct plan *plan, const struct planned_unit *unit);
/* Takes the unit's preprocessed text and the answer to QUESTION_GLOBALS about it, and returns the text with marks (see
 * startup_marks.h). The caller frees it. Null after an error. */
char *construction_mark(const struct plan *plan, struct planned_unit *unit, const char *text,
                        const struct answer *globals, struct diagnostic_list *diagnostics);
