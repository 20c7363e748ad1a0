/* Looks at the calls in a paused game that are not resumed, and so go on in their old code.
 *
 * Such a call is worth a warning if its code was edited. It is in the way if its old code would be wrong after the
 * switch, because that code knows a former layout, signature or address. */
#pragma once

#include "patch/calls/survey.h"

/* From the mildest to the worst. */
enum obstacle_kind {
    OBSTACLE_NONE,
    OBSTACLE_PASSING, /* another thread is somewhere that it may soon leave */
    OBSTACLE_RETURNS, /* a call of the thread at the safe point, which may return */
    OBSTACLE_STAYS,
};

struct obstacles {
    struct planned_unit_list baselines; /* unless empty, there is no telling until these units have baseline objects */
    enum obstacle_kind kind;
    const struct frame *frame;       /* for OBSTACLE_RETURNS: the outermost in the way */
    struct diagnostic_list errors;   /* that refuse the edit if the obstacle stays */
    struct diagnostic_list warnings; /* about calls that keep their old code */
};

/* `migration` may be null. */
void obstacles_init(struct obstacles *obstacles, struct plan *plan, struct migration *migration,
                    const struct snapshot *snapshot, const struct survey_findings *findings);
void obstacles_deinit(struct obstacles *obstacles);

/* Whether a thread that is not waiting has a pointer to a type that changes. Its code is right for either layout, but
 * it may be halfway through a copy, or hold a new block that no typed pointer leads to yet. */
bool obstacles_have_busy_thread(struct migration *migration, const struct snapshot *snapshot);
