/* The doctor's checks of what the dynamic linker would do with the program. */
#pragma once

#include "binary/elf/image.h"
#include "report/diagnostic.h"

/* The first of `images` is the program. Appends the project's own libraries: those that an image's search path or
 * LD_LIBRARY_PATH leads to, unless they are under /usr. */
void doctor_open_libraries(struct image_list *images);
/* Checks that Graft's runtime can be loaded into the program, and that one of the images calls a safe point. */
void doctor_examine_loading(const struct image_list *images, const char *safe_point, struct diagnostic_list *findings);
