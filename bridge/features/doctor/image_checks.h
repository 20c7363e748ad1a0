/* The doctor's checks that read one executable or library and nothing else. A session runs them at each launch. */
#pragma once

#include "binary/elf/image.h"
#include "report/diagnostic.h"

/* Whether any of the image's sources is on this machine, and not the system's. */
bool doctor_has_own_sources(struct image *image);
/* Checks that the image has debug info and was compiled with Graft's flags. */
void doctor_examine_image(struct image *image, struct diagnostic_list *findings);
