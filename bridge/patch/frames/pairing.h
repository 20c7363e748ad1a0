/* What in one text of a function is what in another: its loops, its points, and its variables. */
#pragma once

#include "patch/frames/route.h"

struct pairing {
    const struct syntax *old, *new;
    int32_t *loops; /* for each old statement: the new loop that it has become, or NONE */
};

void pairing_init(struct pairing *pairing, const struct syntax *old, const struct syntax *new);
void pairing_deinit(struct pairing *pairing);

/* There is none if its loop or its call has gone. */
struct point pairing_point(const struct pairing *pairing, struct point old);
/* Whether the passes of the loops that are under way would have come to the same with the new text. */
bool pairing_is_exact(const struct pairing *pairing, const struct route *old, const struct route *new);
/* For each variable of the new text: the one in scope on the old route whose value it has, or NONE. `fits` judges two
 * whose types have other names. The caller frees the result. */
int32_t *pairing_variables(const struct pairing *pairing, const struct route *old, const struct route *new,
                           bool (*fits)(void *user, int32_t old, int32_t new), void *user);
/* A hash of what makes a variable the same one when an edit brings it back. */
uint64_t pairing_variable_key(const struct syntax *syntax, int32_t variable);
/* The new variable that keeps an old one's value, or NONE. */
int32_t pairing_successor(const struct syntax *new, const int32_t *partners, int32_t old);
