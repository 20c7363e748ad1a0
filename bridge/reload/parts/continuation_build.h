/* One unit's new text, compiled once more with continuations for the functions that are running. The plain compile
 * gives the user's errors and warnings, and this one's object then takes the place of the plain object. */
#pragma once

#include "build/compile/overlay.h"
#include "build/units/texts.h"
#include "patch/calls/facts.h"

/* Where a call of a function has been seen, which is where the next edit is likely to find it. */
struct continuation_request {
    struct unit *unit;
    char *key;             /* of the function */
    struct syntax *syntax; /* of the live text, to which the points belong */
    struct point_list points;
    /* Where the function is in the texts with that hash, as their object has shown. In other texts it is looked for. */
    struct text_range range;
    uint64_t texts;
    bool is_untried; /* it has changed since the builds were last dropped */
};
DEFINE_LIST(continuation_request_list, struct continuation_request *);

struct continuation_order {
    struct unit *unit;
    const struct file_text_list *texts;
    const struct continuation_request_list *requests; /* those that concern the unit */
    bool background;
    void (*done)(void *user); /* called from the loop, unless `is_done` is set from the start */
    void *user;
};

struct continuation_build {
    struct unit *unit;
    uint64_t texts;  /* their hash */
    uint64_t serial; /* of the plain object; 0 while it is started ahead of that */
    bool is_done;
    struct continuation_list continuations; /* one for each function that was found, even if it has no points */
    char *object;                           /* null if there was nothing to rewrite, or that has failed */
    struct overlay overlay;                 /* the texts that it is compiled from */
    struct diagnostic_list failure;         /* the front end's problem, or the compiler's errors */

    struct continuation_work *work; /* private */
};
DEFINE_LIST(continuation_build_list, struct continuation_build *);
DEFINE_MAP(continuation_build_by_number, uint64_t, struct continuation_build *);

struct reload_context;

/* The texts are copied. The requests must stay as they are until it is done. */
struct continuation_build *continuation_build_start(const struct reload_context *context,
                                                    const struct continuation_order *order);
void continuation_build_destroy(struct continuation_build *build);
/* A save is waiting for it, so it is no longer to run in the background. */
void continuation_build_hurry(struct continuation_build *build);

/* Makes the debug info in `contents`, which come from its object, show the locals where a resumed call has them. */
void continuation_build_mend_object(struct continuation_build *build, const char *path, struct buffer *contents);
/* These two take a function of the object that was mended last, once it is loaded, and accept a null build. The first
 * gives null unless the function is a continuation. */
struct continuation *continuation_build_compiled(const struct continuation_build *build,
                                                 const struct definition *fresh);
struct new_continuation continuation_build_find(const struct continuation_build *build, const struct definition *fresh);
