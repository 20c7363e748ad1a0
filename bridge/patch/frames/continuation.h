/* A continuation is a function's new text, rewritten so that a running call can enter it at some resume points, with
 * the locals of its old frame. Each of those locals is reached through a slot, which is an entry in a table of
 * addresses.
 *
 * The rewritten function still serves for fresh calls. runtime/include/graft_resume.h has the macros that it uses. */
#pragma once

#include "base/map.h"
#include "patch/frames/point.h"
#include "patch/frames/text_edits.h"

struct continuation {
    unsigned references;
    struct syntax *syntax;
    struct point_list points;
};
DEFINE_MAP(continuation_by_number, uint64_t, struct continuation *);
DEFINE_LIST(continuation_list, struct continuation *);

/* Retains the syntax. It has no points yet. */
struct continuation *continuation_create(struct syntax *syntax);
struct continuation *continuation_retain(struct continuation *continuation);
/* Accepts null. */
void continuation_release(struct continuation *self);

/* Adds a point at which it can be entered. Does nothing if no call can be resumed there. */
void continuation_add(struct continuation *continuation, struct point point);
bool continuation_has(const struct continuation *continuation, struct point point);
/* Drops the points inside loops, except those of the outermost loops themselves, so that fewer locals need slots. False
 * if that drops none, or all. */
bool continuation_keep_to_loops(struct continuation *continuation);
/* For each variable, whether it has a slot. The caller frees the result. */
bool *continuation_list_slots(const struct continuation *continuation);

/* Adds the edits that rewrite the function. `header` is the path of graft_resume.h. The function gets a variable with
 * `number` in its name, by which debug_info.h knows it. */
void continuation_write(const struct continuation *continuation, const char *header, size_t number,
                        struct edits *edits);

/* Glue is what the rewriting adds to a function. These are the names of its variables that debug_info.c looks for. The
 * last three go on with the number of a slot, an underscore, and the name of the local that they follow. */
#define GLUE_PREFIX "graft__"
#define GLUE_SLOTS "graft__slots"
#define GLUE_FUNCTION "graft__function_"
#define GLUE_VARIABLE "graft__at_"   /* follows a local whose value is in its slot */
#define GLUE_REFERENCE "graft__to_"  /* follows a reference that stands for a local */
#define GLUE_PARAMETER "graft__for_" /* follows a reference that stands for a parameter */
