/* One unit's new text, compiled once more with continuations for the functions that are running. The plain compile
 * gives the user's errors and warnings; this object then takes the place of its object. */
#pragma once

#include "build/compile/overlay.h"
#include "patch/frames/continuation.h"
#include "reload/state.h"

/* Where a call of a function has been seen, which is where the next edit is likely to find it. */
struct wish {
    struct unit *unit;
    char *key; /* of the function */
    struct syntax *syntax;
    struct point_list points;
    /* Where the function is in the texts with that hash, as their object has shown. In others, it is looked for. */
    struct text_range range;
    uint64_t texts;
};
DEFINE_LIST(wish_list, struct wish *);

struct rewriting_request {
    struct session *session;
    struct unit *unit;
    const struct file_text_list *texts;
    const struct wish_list *wishes; /* those that concern the unit */
    bool background;
    void (*done)(void *user); /* from the loop; `is_done` may also be set from the start */
    void *user;
};

struct rewriting {
    struct unit *unit;
    uint64_t texts;  /* their hash */
    uint64_t serial; /* of the plain object; 0 while it is started ahead of that */
    bool is_done;
    struct continuation_list continuations; /* one for each function that was found, even if it has no points */
    char *object;                           /* null if there was nothing to rewrite, or that has failed */
    struct overlay overlay;                 /* that it is compiled with */
    struct number_by_number numbers;        /* see debug_info_restore_locals(); of the object that was read last */
    struct diagnostic_list failure;         /* the front end's problem, or the compiler's errors */

    struct rewriting_work *work; /* private */
};
DEFINE_MAP(rewriting_by_number, uint64_t, struct rewriting *);
DEFINE_LIST(rewriting_list, struct rewriting *);

uint64_t rewriting_hash_texts(const struct file_text_list *texts);
/* The request is copied, except for the wishes, which must stay as they are. */
struct rewriting *rewriting_start(const struct rewriting_request *request);
void rewriting_destroy(struct rewriting *self);
/* A save is waiting for it. */
void rewriting_hurry(struct rewriting *rewriting);
