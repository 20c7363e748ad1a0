/* The second of the two planners: from a snapshot of the paused game to a commit. planner.h is the first.
 *
 * It looks at the calls that are under way. One whose function was edited and that doesn't return is resumed in the new
 * code. One that would be wrong after the switch is waited for, though not for long. Both may take several pauses, so
 * the planner lasts from a reload's first pause to its commit, and remembers how long it has waited. */
#pragma once

#include "patch/calls/survey.h"
#include "patch/planner.h"

enum pause_need {
    PAUSE_NEEDS_BASELINES,     /* for `baselines`: see plan_add_baseline() */
    PAUSE_NEEDS_CONTINUATIONS, /* the edit has to be compiled again: see request_points() in calls/facts.h */
    PAUSE_NEEDS_ANSWER,        /* the one that a call source has not had */
    PAUSE_NEEDS_PROBES,        /* time for some calls to return: see pause_planner_have_probes_returned() */
    PAUSE_NEEDS_OWN_TRAP,      /* a pause when the thread at the safe point comes to one of `traps` */
    PAUSE_NEEDS_TRAPS,         /* time for other threads to come to `traps`, where they wait */
    PAUSE_NEEDS_RETURN,        /* a pause when the call whose return address is in `return_slot` returns */
    PAUSE_NEEDS_ANOTHER,       /* pause in a moment, when the threads have moved on */
};

/* Valid until the next pause. */
struct pause_plan {
    enum verdict verdict;
    bool at_safe_point;    /* the game has paused there */
    struct commit at_once; /* writes that set probes or take them out, to be made before the game goes on */
    struct diagnostic_list diagnostics; /* the errors that refuse the edit, or the warnings that go with its commit */

    /* VERDICT_READY. */
    struct commit commit;      /* so far only for data and calls: see pause_planner_complete_commit() */
    const char *idle_function; /* the edit changes nothing until this function is called again; or null */

    /* VERDICT_NEEDS. */
    enum pause_need need;
    struct planned_unit_list baselines;
    const struct wire_code_trap_list *traps;
    uint64_t return_slot;
};

struct pause_planner;

/* `generation` is the one that the game is to run: a new one, or for an undo or a redo one that is loaded already.
 * `place` is for errors about the change as a whole. */
struct pause_planner *pause_planner_create(struct model *model, unsigned generation, struct location place,
                                           struct call_sources sources);
/* Accepts null. */
void pause_planner_destroy(struct pause_planner *planner);

/* `patch` is null for an undo or a redo. It gains a migration if the edit changes the type of a running call's local.
 */
struct pause_plan *pause_planner_examine(struct pause_planner *planner, struct patch *patch,
                                         const struct snapshot *snapshot);
/* Whether all calls that PAUSE_NEEDS_PROBES waits for have returned. It may be asked while the game runs. */
bool pause_planner_have_probes_returned(const struct pause_planner *planner, const struct target_memory *memory);
/* A debugger has held the game, and that time doesn't count as waiting. */
void pause_planner_renew_patience(struct pause_planner *planner);

/* After VERDICT_READY, in the same pause: adds the writes that redirect functions and merge initializers. False if an
 * initial value can't be read from the game. */
bool pause_planner_complete_commit(struct pause_planner *planner);
/* What the commit does to the calls under way. */
struct survey *pause_planner_survey(const struct pause_planner *planner);
