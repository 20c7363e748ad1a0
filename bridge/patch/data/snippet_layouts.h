/* Tells which changed type the callbacks of a snippet depend on. A snippet includes all of the game's headers, so the
 * test for a unit in stale_code.c would let every callback stand in the way of every change. */
#pragma once

#include "patch/data/roots.h"

/* Whether a function of a snippet's object is one that the user wrote there, and so one that the game may call
 * later. */
bool snippet_has_callback(const struct version *snippet, const struct definition *function);
/* A changed type that one of the callbacks can get at, or null. If there is one, sets `callback`. */
const struct conversion *snippet_find_layout(struct roots *roots, struct version *snippet,
                                             const struct definition **callback);
