/* The doctor's checks of the compile commands. Each unit of the images is looked up in the compile database, as a
 * session would do, and its command and compiler are examined. */
#pragma once

#include "binary/elf/image.h"
#include "build/project/project.h"

/* The first of `images` is the program. */
void doctor_examine_commands(const struct image_list *images, const struct project_options *options,
                             struct diagnostic_list *findings);
