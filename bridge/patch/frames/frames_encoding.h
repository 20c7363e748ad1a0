/* Encodes continuations and activations, so that a bridge which takes over the game can go on with the calls that have
 * been resumed. The decoding functions return null if the decoder fails. */
#pragma once

#include "base/encoding.h"
#include "patch/frames/activation.h"
#include "patch/frames/continuation.h"

void continuation_encode(struct encoder *encoder, const struct continuation *continuation);
struct continuation *continuation_decode(struct decoder *decoder);

/* After activation_write(). `new_versions` are those of the commit, which the program has yet to adopt. */
void activation_encode(struct encoder *encoder, const struct activation *activation, const struct program *program,
                       const struct version_list *new_versions);
struct activation *activation_decode(struct decoder *decoder, struct program *program);
