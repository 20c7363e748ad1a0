/* A function's text, rewritten so that a call can enter it at some points with the locals of an old frame. It is still
 * the function, for fresh calls too. runtime/include/graft_resume.h has the macros that it is given. */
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

struct continuation *continuation_create(struct syntax *syntax);
struct continuation *continuation_retain(struct continuation *continuation);
/* Accepts null. */
void continuation_release(struct continuation *self);

/* Does nothing if no call can be resumed there. */
void continuation_add(struct continuation *continuation, struct point point);
bool continuation_has(const struct continuation *continuation, struct point point);
/* Leaves only the points that need no more than the locals at the heads of loops. False if that changes nothing. */
bool continuation_keep_to_loops(struct continuation *continuation);
/* For each variable, whether it has a slot. The caller frees the result. */
bool *continuation_list_slots(const struct continuation *continuation);

/* `header` is the path of graft_resume.h. The function gets a variable whose name has `number` in it. */
void continuation_write(const struct continuation *continuation, const char *header, size_t number,
                        struct edits *edits);

/* The names of the variables that patch/frames/debug_info.c looks for. The last three go on with SLOT_NAME. */
#define GLUE_PREFIX "graft__"
#define GLUE_SLOTS "graft__slots"
#define GLUE_FUNCTION "graft__function_"
#define GLUE_VARIABLE "graft__at_"   /* after a variable that is somewhere else */
#define GLUE_REFERENCE "graft__to_"  /* after a reference that stands for a variable */
#define GLUE_PARAMETER "graft__for_" /* after one that stands for a parameter */
