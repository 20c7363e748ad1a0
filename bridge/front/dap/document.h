/* A breakpoint as the editor has set it, and the text that its line number counts in. breakpoints.c owns these. */
#pragma once

#include "base/list.h"

DEFINE_LIST(bound_breakpoint_list, struct bound_breakpoint *);

struct breakpoint {
    int id;           /* as the editor knows it */
    int line, column; /* in its document's text */
    char *function;   /* in place of a line */
    char *condition, *hit_condition, *log_message;
    unsigned long hits;
    struct bound_breakpoint_list bound;
    int reported_line; /* what the editor was last told: 0 for not verified */
};
DEFINE_LIST(breakpoint_list, struct breakpoint *);

/* What the editor sets breakpoints in: a file, or the old text of a file that a frame was shown with. One more
 * document, with no path, holds the function breakpoints. */
struct document {
    char *path;    /* as the editor spells it; null for functions */
    char *file;    /* resolved */
    int reference; /* the sourceReference of an old text */
    char *text;
    char *saved; /* what was on disk when `text` was taken */
    char *draft; /* the editor's unsaved text, if it has sent one since then */
    struct breakpoint_list breakpoints;
};
