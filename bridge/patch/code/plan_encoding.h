/* Encodes what a program gains by adopting a plan, so that a bridge which takes over the game can give its own program
 * the same without planning again: the new versions with their objects, where each definition is in the game, and which
 * live function or variable it stands for. */
#pragma once

#include "base/encoding.h"
#include "patch/code/plan.h"

/* After plan_locate(), and before the plan is adopted. */
void plan_encode(struct encoder *encoder, const struct plan *plan);
/* The same for a snippet. `file` is its own, as for plan_adopt_snippet(); the plan's unit may be its scope. */
void plan_encode_snippet(struct encoder *encoder, const struct plan *plan, const char *file);

/* Adds the encoded generation to the program, and returns its image. Null if the decoder has failed. */
struct image *plan_decode_generation(struct decoder *decoder, struct program *program);
/* Adds an encoded snippet's code to the program. */
void plan_decode_snippet(struct decoder *decoder, struct program *program);
