/* A route is the way that a call has taken from the start of its function to a resume point: the statements that it has
 * been through, and the variables that are in scope there. */
#pragma once

#include "patch/frames/point.h"

struct route {
    const struct syntax *syntax;
    struct point point;
    struct int32_list passed; /* statements; a declaration is listed as its variables' statements */
    struct int32_list scope;
};

void route_init(struct route *route, const struct syntax *syntax, struct point point);
void route_deinit(struct route *route);
/* Whether the statement is part of the set-up: the call has been through it, outside all loops. */
bool route_has_in_setup(const struct route *route, int32_t statement);
/* Whether the route takes the address of a compound literal inside a loop. That object lives in the frame that made
 * it. */
bool route_lends_from_loop(const struct route *route);
