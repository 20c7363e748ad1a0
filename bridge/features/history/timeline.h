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

struct timeline_step {
    unsigned generation;
    struct string_list files;     /* paths */
    double applied_at;            /* milliseconds since the epoch */
    char *barrier;                /* why it can't be undone, or null */
    struct version_list versions; /* those that replaced another */

    /* Private. */
    struct timeline_change_list changes;
};
DEFINE_LIST(timeline_step_list, struct timeline_step *);

/* Zeroed, it is empty. */
struct timeline {
    struct timeline_step_list steps; /* generation N is at N - 1 */
    unsigned running;                /* the generation that the game runs */
    unsigned modelled;               /* the one that the program describes */
};

/* Before the program is destroyed. */
void timeline_deinit(struct timeline *timeline);
/* Adds a plan that has been committed but not adopted yet. */
void timeline_record(struct timeline *timeline, const struct plan *plan, bool migrates,
                     const struct string_list *files);
/* Encodes the step that timeline_record() would add, for a bridge that takes over the game. */
void timeline_encode_step(struct encoder *encoder, const struct plan *plan, bool migrates,
                          const struct string_list *files);
/* Adds an encoded step, whose generation the program has adopted. `migrates` is what its commit turned out to do. */
void timeline_decode_step(struct decoder *decoder, struct timeline *timeline, struct program *program, bool migrates);
/* A module was unloaded, and the writes for it are void. */
void timeline_forget_module(struct timeline *timeline, const struct image *module);

/* The step whose barrier lies between the running generation and `target`, or null. */
const struct timeline_step *timeline_barrier(const struct timeline *timeline, unsigned target);
/* Adds the writes that take the game from the running generation to `target`. */
void timeline_write(const struct timeline *timeline, unsigned target, struct commit *commit);
/* Makes the program describe a generation. */
void timeline_model(struct timeline *timeline, unsigned generation);
