/* A database may list a file several times, for several targets or configurations, and doesn't say which object went
 * into which image. So the file's commands are ranked by the evidence at hand. */
#pragma once

#include "base/map.h"
#include "build/commands/unit_origin.h"
#include "build/compile/command.h"

DEFINE_MAP(build_image_by_number, uint64_t, struct build_image *);

/* Keeps only the commands that most likely built the unit: one, or several if the evidence can't tell them apart.
 * `taken` are the commands of the image's other units of the same file. `images` caches the images that were opened;
 * the caller destroys them. */
void ranking_keep_best(struct command_list *commands, const struct unit_origin *origin,
                       const struct command_list *taken, struct build_image_by_number *images);
