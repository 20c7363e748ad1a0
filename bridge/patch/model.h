/* What the bridge knows of the code and the data in the running game. Every plan is made against this model, and it
 * changes only once the game has taken a commit, or has loaded or unloaded a library. */
#pragma once

#include "patch/calls/facts.h"
#include "patch/data/migration.h"
#include "patch/frames/activation.h"
#include "patch/frames/continuation.h"
#include "patch/timeline.h"

struct model {
    struct program *program;
    struct layouts *layouts;
    struct timeline timeline;
    struct continuation_by_number continuations; /* the copies of functions that are continuations, by definition */
    struct facts_by_number facts;                /* what the front end has told of live functions, by definition */
    struct activation_list activations;          /* the calls that have been resumed, as the latest commit saw them */
    struct storage storage;                      /* of those calls' locals */
};

struct model *model_create(void);
void model_destroy(struct model *model);

/* The game has unloaded this library. */
void model_remove_image(struct model *model, struct image *image);
/* Null unless that copy of a function is a continuation. */
const struct continuation *model_continuation(const struct model *model, const struct definition *function);
