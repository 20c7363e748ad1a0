/* What the front end tells of the functions that the game is running, each in the text that its code was made from. */
#pragma once

#include "patch/frames/syntax.h"
#include "reload/state.h"

struct facts {
    struct syntax *syntax;      /* null if that text is not known, or has no such function */
    struct answer *destructors; /* null until they are asked for */
    struct answer *problem;     /* the answer that has one, or null */
};

/* One question at a time, for a user that tries again once `done` is called. Zeroed but for the first three. */
struct inquiry {
    struct session *session;
    void (*done)(void *user);
    void *user;

    /* Private. */
    struct query *query;
    struct answer *answer;
    uint64_t asked;
};

void inquiry_deinit(struct inquiry *inquiry);
/* Null while the answer is awaited. It lasts until the next question or the next turn of the loop. */
struct answer *inquiry_ask(struct inquiry *inquiry, struct unit *unit, const struct question *question);
/* The same about a function of the game. Sets *is_known to false, and asks nothing, if its text is not known. */
struct answer *inquiry_ask_about(struct inquiry *inquiry, const struct definition *function, enum question_kind kind,
                                 bool *is_known);

/* Null while they are awaited. They last as long as the session, unless they have a problem. */
struct facts *facts_of(struct inquiry *inquiry, const struct definition *function, bool with_destructors);
void facts_destroy(struct facts *self);
