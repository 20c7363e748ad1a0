/* A crashed thread's stack as the user reads it: functions and source lines, inlined calls included. */
#pragma once

#include "features/crash/scene.h"

struct trace_line {
    struct location location; /* owns its file, which is null without debug info */
    char *function;
    size_t frame;
    size_t repeats; /* of the same line right after it */
};
DEFINE_LIST(trace_line_list, struct trace_line *);

struct trace {
    struct trace_line_list lines;   /* innermost first; a long stack loses its middle */
    const struct trace_line *fault; /* the innermost of the user's own, or null */
    struct live_unit *unit;         /* that holds the fault, or null */
    struct live_unit_list units;    /* those that the lines are in */
    const char *program;
};

void trace_init(struct trace *trace, const struct scene *scene);
void trace_deinit(struct trace *trace);

/* Of the fault, or else the program. */
struct location trace_location(const struct trace *trace);
void trace_add_notes(const struct trace *trace, struct diagnostic *diagnostic);
