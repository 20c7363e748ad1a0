#pragma once

#include "patch/frames/point.h"

/* The statements that a call has been through on its way to a point, and the variables that it has there. */
struct route {
    const struct syntax *syntax;
    struct point point;
    struct int32_list passed; /* a declaration is listed by its variables */
    struct int32_list scope;
};

void route_init(struct route *route, const struct syntax *syntax, struct point point);
void route_deinit(struct route *route);
/* Whether the call has been through the statement, ahead of all loops. */
bool route_has_in_setup(const struct route *route, int32_t statement);
/* Whether a pass of a loop has lent out a compound literal on the way, which lives in the frame that made it. */
bool route_lends_from_loop(const struct route *route);
