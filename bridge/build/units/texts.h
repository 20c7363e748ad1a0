/* What the front end needs to read a unit as the compiler did: its command, and the texts of the project's files that
 * went into it. The functions fill a buffer with struct file_text, sorted by path, so an object and the generation that
 * it became give equal questions. The strings are borrowed: use them before the next turn of the loop. */
#pragma once

#include "build/compile/command.h"
#include "build/compile/overlay.h"
#include "build/project/project.h"

/* The command that a generation of the unit is compiled with. The caller releases it. */
struct command *unit_generation_command(const struct unit *unit);

void object_file_texts(const struct object_file *object, struct file_text_list *texts);
/* Those of the unit's running code. Returns false if one is not known, or its headers have not been scanned yet. */
bool unit_running_texts(const struct unit *unit, struct file_text_list *texts);
/* The files of the running code, as they are saved now. */
void unit_saved_texts(const struct unit *unit, struct file_text_list *texts);
/* One of the project's files as it is saved now, or null. */
const char *project_saved_text(const struct project *project, const char *file);
/* Like unit_running_texts(), for the code that ran in `generation` (0 is the build). */
bool unit_generation_texts(const struct unit *unit, unsigned generation, struct file_text_list *texts);
