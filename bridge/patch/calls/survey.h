/* Decides how the calls that are under way in a paused game are taken along into new code, for a reload or an undo.
 *
 * A call of an edited function that returns by itself is left to finish. One that doesn't is resumed in a continuation,
 * at a point where that is the same as if the new code had run all along. That is where it waits, if it has done
 * nothing in this pass of its loop that the edit changes; otherwise it is the head of the loop. Getting every call to
 * such a point may take several pauses, so a survey lasts from a reload's first pause to its commit. */
#pragma once

#include "patch/model.h"
#include "patch/snapshot.h"

/* What has to happen before the calls can be resumed. The greatest need of any call counts. */
enum call_need {
    CALL_NEEDS_NOTHING,
    CALL_NEEDS_OWN_TRAP, /* the thread at the safe point has to get to the head of its loop */
    CALL_NEEDS_TRAP,     /* another thread has to */
    CALL_NEEDS_PROBE,    /* it is not known yet whether the call returns by itself */
    CALL_NEEDS_CONTINUATION,
    CALL_NEEDS_ANSWER,
    CALL_NEEDS_BASELINE,
    CALL_NEEDS_REFUSAL,
};

/* Of the latest pause. */
struct survey_findings {
    enum call_need need;
    struct wire_code_trap_list traps;   /* to set, for the two needs of a trap */
    struct planned_unit_list baselines; /* for CALL_NEEDS_BASELINE */
    struct diagnostic_list diagnostics; /* the warnings that go with the commit, or the errors that refuse it */
    struct number_set resumed;          /* the addresses of the struct frame whose code won't run again */
    struct number_set explained;        /* those of the frames that keep their code, and need no other warning */
    bool changes_type;                  /* of a local */
    const char *idle_function;          /* the edit changes nothing until this function is called again; or null */
};

/* Where a call will be once the commit is in, and so where the next edit is likely to find it. */
struct sighting {
    const struct definition *function;
    struct syntax *syntax;
    struct point_list points;
};
DEFINE_LIST(sighting_list, struct sighting *);

struct survey;

/* `generation` is the one that the game is to run. */
struct survey *survey_create(struct model *model, unsigned generation, struct call_sources sources);
void survey_destroy(struct survey *survey);

/* `plan` is null for an undo or a redo, and `migration` may be. Writes that set probes go to `at_once`. */
const struct survey_findings *survey_examine(struct survey *survey, struct plan *plan, struct migration *migration,
                                             const struct snapshot *snapshot, struct commit *at_once);
const struct survey_findings *survey_findings(const struct survey *survey);
/* While the game runs: whether all calls with probes have returned. */
bool survey_have_probes_returned(const struct survey *survey, const struct target_memory *memory);
/* For a pause that ends without a commit, and after which no other follows. */
void survey_remove_probes(const struct survey *survey, struct commit *at_once);

/* After CALL_NEEDS_NOTHING, in the same pause: first the locals that a migration has to treat as roots, */
const struct resumed_locals *survey_hold_locals(struct survey *survey);
/* and then the writes that resume the calls. False after an error. */
bool survey_write(struct survey *survey, struct commit *commit, struct diagnostic_list *errors);
/* Appends the activations that there will be once the commit has gone in. */
void survey_list_activations(const struct survey *survey, struct activation_list *activations);
const struct sighting_list *survey_sightings(const struct survey *survey);
/* The commit has gone in: gives the model its new activations. */
void survey_adopt(struct survey *survey);
