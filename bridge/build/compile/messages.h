/* Turns what a compiler prints into diagnostics.
 *
 * There are three forms: gcc's JSON, the SARIF that replaces it in gcc 15, and lines of `file:line:column: kind: text`,
 * which clang prints with ranges, and which assemblers and drivers print among the others. Reading gives diagnostics
 * in the compiler's own terms: files as spelled, columns as counted. Placing them converts these to the editor's. */
#pragma once

#include "build/compile/command.h"
#include "build/compile/overlay.h"
#include "report/diagnostic.h"

enum {
    MESSAGE_LIMIT = 200, /* diagnostics from one compile */
    NOTE_LIMIT = 50,     /* notes on one diagnostic */
};

/* Reads all three forms. A message with no place has a null file. */
void messages_read(const char *output, struct diagnostic_list *messages);

/* g++'s JSON and SARIF leave out which uses of a template led to an error, though its plain text tells. This adds them
 * as notes, from the messages of a second run. */
void messages_add_context(struct diagnostic_list *messages, const struct diagnostic_list *plain);

/* Whether any is of a kind that comes and goes with what the optimizer can prove. */
bool messages_have_optimizer_warning(const struct diagnostic_list *messages);

struct message_origin {
    const struct command *command;
    const char *folder;  /* the project's */
    const char *scratch; /* a file in this folder stands in for the command's own */
    bool counts_mark;    /* the compiler counts a byte order mark in the columns of line 1 */
    bool counts_cells;   /* its columns are those of a terminal, not bytes */
    const char *cache;   /* like `scratch`; or null */
    const struct overlay *overlay;
};

/* Resolves files, converts columns, gives each message a range, and repeats an error inside a template or a system
 * header on the user's line that led to it. */
void messages_place(struct diagnostic_list *messages, const struct message_origin *origin);

/* Whether a resolved path belongs to the system or an installed library, which nobody edits during a game. */
bool path_is_system(const char *project_folder, const char *path);
