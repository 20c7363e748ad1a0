/* Encodes the texts that a unit's object was compiled from, so that a bridge which takes over the game knows what runs
 * there, and which saved files differ from that. */
#pragma once

#include "base/encoding.h"
#include "build/project/project.h"

void object_file_encode(struct encoder *encoder, const struct object_file *object);
/* Gives an object without a file, to pass to project_applied() and then release. `unit` is null if the unit has not
 * been claimed, as when it was added or renamed while the game ran; it then gets the flags of the nearest unit. Returns
 * null if its file is gone or had another name, if the decoder has failed, or if `project` is null to skip it. */
struct object_file *object_file_decode(struct decoder *decoder, struct project *project, struct unit *unit);
