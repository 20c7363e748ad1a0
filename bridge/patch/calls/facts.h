/* What planning a pause has to know of the user's functions, and can't read from the game. The caller supplies it. */
#pragma once

#include "patch/code/plan.h"
#include "patch/frames/continuation.h"

/* What the front end has told of one live function, in the text that its code was compiled from. */
struct facts {
    struct syntax *syntax;      /* null if that text is not known, or has no such function */
    struct answer *destructors; /* null until they have been asked for */
    struct answer *problem;     /* the answer that says why the front end can't read it, or null */
};
DEFINE_MAP(facts_by_number, uint64_t, struct facts *);

void facts_destroy(struct facts *facts);

/* What has become of an attempt to compile one of the edit's functions as a continuation. */
struct new_continuation {
    struct continuation *continuation; /* null if there has been no attempt */
    bool is_compiled;                  /* the function in the generation is that continuation */
    const struct diagnostic *error;    /* why the attempt has failed, or null */
};

enum comparison {
    COMPARISON_AWAITED,
    COMPARISON_SAME,
    COMPARISON_DIFFERENT, /* or there is no telling */
};

/* These only look things up. Where an answer is not there yet, the planner says that it needs one. */
struct call_sources {
    void *user;
    /* Whether a file is the user's own, rather than a library's header. */
    bool (*owns)(void *user, const char *file);
    /* Null while the front end's answer is awaited. */
    const struct facts *(*facts)(void *user, const struct definition *function, bool with_destructors);
    /* Whether the edit leaves all of a unit's text as it was, apart from the body of this function. */
    enum comparison (*compare_surroundings)(void *user, const struct definition *live, const struct definition *fresh);
    struct new_continuation (*continuation)(void *user, const struct definition *fresh);
    /* Notes that the edit needs a continuation with these points of the live function's text. Returns false if that has
     * been tried already. */
    bool (*request_points)(void *user, const struct definition *live, struct syntax *syntax,
                           const struct point_list *points, const struct definition *fresh);
    /* For a thread whose loop has crashed: an address in that loop on the way to the safe point, or 0. */
    uint64_t (*safe_point_site)(void *user, int thread);
};
