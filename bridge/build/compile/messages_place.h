/* Puts a compiler's messages where the user looks for them: on resolved files, in the editor's columns, and on the
 * user's own lines when the error itself lies deep in a template or a library. */
#pragma once

#include "build/compile/command.h"
#include "build/compile/messages.h"
#include "build/compile/overlay.h"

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
