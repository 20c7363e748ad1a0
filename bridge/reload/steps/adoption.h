/* What the bridge comes to know when a commit has gone in: a new generation in the model, and new running texts in the
 * project.
 *
 * All else that a bridge knows of a game comes from the game's files. So that a new bridge can take over from one that
 * was killed, each adoption is written to the game's journal first, in up to two records:
 *
 *     generation   once it is loaded: its plan, its texts, its continuations, and how to undo it
 *     commit       before it is sent: the generation that will run, and the calls that will have been resumed
 *
 * A snippet's code stays loaded, and so has a record too. The change that a record announces may still fail. The game
 * counts the commits that went in, so a new bridge takes the last commit record with each number up to that count, and
 * the generation record before it. */
#pragma once

#include "patch/calls/survey.h"
#include "reload/steps/inputs.h"

struct adoption {
    const struct reload_context *context;
    unsigned generation; /* that the game is to run */

    /* Null for an undo or a redo. */
    struct reload_inputs *inputs;
    struct patch *patch;
    struct timeline_step *step;
};

void adoption_record_generation(const struct adoption *adoption);
/* `survey` has written its part of the commit. */
void adoption_record_commit(const struct adoption *adoption, const struct survey *survey);
void adoption_record_snippet(const struct reload_context *context, const struct plan *plan, const char *file);

/* The commit has gone in. Takes over the step. `event` says how the reload went, and gains an undo's files. */
void adoption_complete(const struct adoption *adoption, struct survey *survey, struct event *event);
/* Adopts all that the journal says has gone in, once the game's images are in the model and their units claimed. False
 * if the records are incomplete. */
bool adoption_restore(const struct reload_context *context);
