/* A resume point is a place in a function at which a running call can go from one text of the function to another:
 * where one of its calls returns, or at the head or the body of a loop. */
#pragma once

#include "patch/frames/syntax.h"

/* A point is before or after a statement. Before a loop means at its condition, after the first clause of a for. After
 * a loop's body means where a continue leads. */
struct point {
    int32_t statement; /* NONE if there is no such point */
    bool is_after;
    int32_t call; /* the index among the effects of a call that has yet to return, or NONE */
};
DEFINE_LIST(point_list, struct point);

#define NO_POINT ((struct point){NONE, false, NONE})

static inline bool point_exists(struct point point) {
    return point.statement != NONE;
}

static inline bool point_equal(struct point a, struct point b) {
    return a.statement == b.statement && a.is_after == b.is_after && a.call == b.call;
}

/* The number by which the macros of graft_resume.h know the point. */
static inline uint32_t point_number(struct point point) {
    return 2 * (uint32_t)point.statement + point.is_after;
}

/* The index of the call at an offset of the text, or NONE if there isn't exactly one. */
int32_t point_find_call(const struct syntax *syntax, uint32_t offset);
/* The point at which to go on when that call returns. It doesn't exist if the statement has had other effects by
 * then. */
struct point point_at_return(const struct syntax *syntax, int32_t call);
/* Whether the continuation takes the result of the point's call, and does the rest of the statement. */
bool point_takes_result(const struct syntax *syntax, struct point point);
/* The point at which an exception from the point's call is thrown again. */
struct point point_for_exception(const struct syntax *syntax, struct point point);

/* A loop has up to three points: at its condition, before its body and after it. */
struct point point_at_head(const struct syntax *syntax, int32_t loop);
struct point point_at_body(const struct syntax *syntax, int32_t loop, bool is_after);
/* The innermost loop that a call at the point is in, or NONE. */
int32_t point_loop(const struct syntax *syntax, struct point point);

/* Why a call can't be resumed. `clause` is for the user, and null if nothing is in the way; the caller frees it.
 * `offset` is in the text. */
struct resume_obstacle {
    char *clause;
    uint32_t offset;
};

struct resume_obstacle point_find_obstacle(const struct syntax *syntax, struct point point);
