/* The generations so far, and the writes that take the game from one to another.
 *
 * Old generations stay loaded, so going back only points the functions' slots at their earlier copies and writes the
 * earlier initializers over the ones that changed. The timeline never branches: a new generation is planned against the
 * latest, and its commit first brings the game forward to that. */
#pragma once

#include "base/encoding.h"
#include "patch/code/plan.h"
#include "patch/commit.h"

DEFINE_LIST(timeline_change_list, struct timeline_change *);

/* From one generation to the next. */
struct timeline_step {
    unsigned generation;
    struct image *image;
    struct string_list files;     /* the paths that were saved */
    double applied_at;            /* milliseconds since the epoch */
    char *barrier;                /* why it can't be undone, or null */
    struct version_list versions; /* those that replaced another */

    struct timeline_change_list changes; /* private */
};
DEFINE_LIST(timeline_step_list, struct timeline_step *);

/* Zeroed, it is empty. */
struct timeline {
    struct timeline_step_list steps; /* generation N is at N - 1 */
    unsigned running;                /* the generation that the game runs */
    unsigned viewed;                 /* the one that the program describes: see timeline_view() */
};

/* For a plan whose generation is loaded, and that the program has not adopted yet. */
struct timeline_step *timeline_step_create(const struct plan *plan, bool migrates, const struct string_list *files);
/* Accepts null. */
void timeline_step_destroy(struct timeline_step *step);
/* The path of the step's generation. */
const char *timeline_step_path(const struct timeline_step *step);
/* For a bridge that takes over the game. A step is decoded after the program has adopted its generation, `image`. */
void timeline_step_encode(struct encoder *encoder, const struct timeline_step *step);
struct timeline_step *timeline_step_decode(struct decoder *decoder, struct program *program, struct image *image);

/* Call it before the program is destroyed. */
void timeline_deinit(struct timeline *timeline);
/* Takes over a step whose commit has gone in. An edit may have turned out to migrate only at its pause. */
void timeline_add(struct timeline *timeline, struct timeline_step *step, bool migrates, double applied_at);
/* A module was unloaded, so the writes for it are void. */
void timeline_forget_module(struct timeline *timeline, const struct image *module);

unsigned timeline_latest(const struct timeline *timeline);
/* Whether the game runs an earlier generation than the latest. */
bool timeline_is_undone(const struct timeline *timeline);
/* The step whose barrier lies between the running generation and `target`, or null. */
const struct timeline_step *timeline_barrier(const struct timeline *timeline, unsigned target);
/* Adds the writes that take the game from the running generation to `target`. */
void timeline_write(const struct timeline *timeline, unsigned target, struct commit *commit);
/* Makes the program describe a generation, and returns the one that it described before. It describes the running one,
 * except while an edit is on its way: that is planned against the latest. */
unsigned timeline_view(struct timeline *timeline, unsigned generation);
