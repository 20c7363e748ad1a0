/* What the front end needs to read a unit as the compiler did: its command, and the texts of the project's files that
 * went into it. The functions fill a buffer with struct file_text, sorted by path, so an object and the generation that
 * it became give equal questions. The strings are borrowed: use them before the next turn of the loop. */
#pragma once

#include "build/compile/command.h"
#include "build/compile/overlay.h"
#include "build/project/project.h"
#include "source/answer.h"

/* The command that a generation of the unit is compiled with. The caller releases it. */
struct command *project_command(const struct unit *unit);
/* The same for a snippet. */
struct command *project_snippet_command(const struct snippet_request *request);

void object_file_texts(const struct object_file *object, struct buffer *texts);
/* Those of the unit's running code. Returns false if one is not known, or its headers have not been scanned yet. */
bool project_running_texts(const struct unit *unit, struct buffer *texts);
/* The files of the running code, as they are saved now. */
void project_saved_texts(const struct unit *unit, struct buffer *texts);
/* One of the project's files as it is saved now, or null. */
const char *project_saved_text(const struct project *project, const char *file);
/* Like project_running_texts(), for the code that ran in `generation` (0 is the build). */
bool project_generation_texts(const struct unit *unit, unsigned generation, struct buffer *texts);

/* A question about the whole unit, which borrows the buffer. */
struct question texts_question(const struct buffer *texts, enum question_kind kind);
