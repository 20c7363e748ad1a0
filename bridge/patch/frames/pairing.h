/* Pairs the old text of a function with the new: which loop, resume point and variable of the one is which of the
 * other. */
#pragma once

#include "patch/frames/route.h"

struct pairing {
    const struct syntax *old, *new;
    int32_t *loops; /* for each old statement: the new loop that it has become, or NONE */
};

void pairing_init(struct pairing *pairing, const struct syntax *old, const struct syntax *new);
void pairing_deinit(struct pairing *pairing);

/* The new point for an old one. It doesn't exist if the point's loop or call has gone. */
struct point pairing_point(const struct pairing *pairing, struct point old);
/* Whether the loop iterations that are under way would have done the same so far with the new text. If so, the call can
 * be resumed at this point with nothing to catch up on. */
bool pairing_is_exact(const struct pairing *pairing, const struct route *old, const struct route *new);
/* Returns, for each variable of the new text, the old variable whose value it keeps, or NONE. Only those in scope on
 * the two routes are paired. `fits` is asked about two whose types have different names. The caller frees the
 * result. */
int32_t *pairing_variables(const struct pairing *pairing, const struct route *old, const struct route *new,
                           bool (*fits)(void *user, int32_t old, int32_t new), void *user);
/* A hash of what makes a variable the same one when an edit brings it back. */
uint64_t pairing_variable_key(const struct syntax *syntax, int32_t variable);
/* The reverse of pairing_variables(): the new variable that keeps an old one's value, or NONE. */
int32_t pairing_successor(const struct syntax *new, const int32_t *partners, int32_t old);
