/* A crashed thread's stack as the user reads it: functions and source lines, inlined calls included. */
#pragma once

#include "features/crash/context.h"

struct backtrace_line {
    struct location location; /* owns its file, which is null without debug info */
    char *function;
    size_t frame;   /* its index in the crash's stack */
    size_t repeats; /* how many more frames of a recursion have this very line */
};
DEFINE_LIST(backtrace_line_list, struct backtrace_line *);

struct backtrace {
    struct backtrace_line_list lines;   /* innermost first; a long stack loses its middle */
    const struct backtrace_line *fault; /* the innermost line in the user's own files, or null */
    struct live_unit *unit;             /* the unit of the fault, or null */
    struct live_unit_list units;        /* the units of all the lines */
    const char *program;                /* the executable's path */
};

void backtrace_init(struct backtrace *backtrace, const struct crash_context *crash);
void backtrace_deinit(struct backtrace *backtrace);

/* The fault's location, or else just the executable. */
struct location backtrace_location(const struct backtrace *backtrace);
/* Adds a note for each line. */
void backtrace_add_notes(const struct backtrace *backtrace, struct diagnostic *diagnostic);
