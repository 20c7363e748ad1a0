/* One pause of a survey, as its steps share it. For each call that is under way:
 *
 *     destination.c    decides which code the call is to go on in
 *     resume_point.c   decides at which point
 *
 * Then effect.c asks whether the edit reaches the game at all. survey.c drives the three. */
#pragma once

#include "patch/calls/survey.h"
#include "patch/frames/transfer.h"

struct examination {
    struct model *model;
    const struct call_sources *sources;
    unsigned generation;
    struct plan *plan; /* null for an undo or a redo */
    struct migration *migration;
    const struct snapshot *snapshot;
    unsigned trap_pauses; /* how many earlier pauses have set traps, */
    uint64_t trapping_ms; /* and how long ago the first of them was */

    struct running_calls calls;
    struct survey_findings findings;
    struct transfer_list transfers;
    struct sighting_list sightings;
    unsigned edited_count;                /* of the calls that don't return and whose code has changed */
    const struct running_call *idle_call; /* one of those for which the edit has no effect, or null */
};

/* One call, as far as it has been worked out. */
struct examined_call {
    const struct running_call *call;
    struct activation *previous; /* from an earlier edit, or null */
    bool is_pending;             /* the call has yet to enter that activation */
    struct definition *function; /* that it is in, or is about to enter */
    bool has_inner_loop;         /* a call inside it doesn't return, so it won't come to any other point */
    const struct facts *facts;
    struct planned_unit *unit; /* null for an undo or a redo */
    struct destination_code destination;
};

void examination_deinit(struct examination *examination);
void examination_need(struct examination *examination, enum call_need need);
/* Warns that the call keeps its old code. `clause` says why. Without a file in `location`, the function's is taken. */
void examination_leave_behind(struct examination *examination, const struct examined_call *examined,
                              struct location location, const char *clause);
void examination_add_sighting(struct examination *examination, const struct activation *activation);
/* Whether the call is on the thread that stands at the safe point. */
bool examination_is_at_safe_point(const struct examination *examination, const struct running_call *call);

/* Appends the point, if it exists, and the points of the loops around the statement. */
void list_resume_points(const struct syntax *syntax, struct point point, int32_t statement, struct point_list *points);
