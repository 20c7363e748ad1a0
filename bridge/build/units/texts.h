/* The texts of the project's files that went into a unit, which the front end needs to read the unit as the compiler
 * did. Each function fills a list, sorted by path, so an object and the generation that it became give equal lists.
 * The strings are borrowed: use them before the next turn of the loop. */
#pragma once

#include "build/compile/file_text.h"
#include "build/units/unit.h"

void object_file_texts(const struct object_file *object, struct file_text_list *texts);
/* The texts of the running code. Returns false if one is not known, or the unit's headers have not been scanned yet. */
bool unit_running_texts(const struct unit *unit, struct file_text_list *texts);
/* The files of the running code, as they are saved now. */
void unit_saved_texts(const struct unit *unit, struct file_text_list *texts);
/* Like unit_running_texts(), for the code that ran in `generation` (0 is the build). */
bool unit_generation_texts(const struct unit *unit, unsigned generation, struct file_text_list *texts);
