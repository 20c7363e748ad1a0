/* Finds the frames that a recovery must not drop, because they hold a lock or have left something half done. */
#pragma once

#include "features/crash/scene.h"

struct hazard {
    size_t frame;       /* the innermost such frame; the stack's count if there is none */
    const char *reason; /* a clause; null if there is none */
};

struct hazard hazard_find(const struct scene *scene);
/* Whether a thread that is to abandon its call stands in a library, where it may be in the middle of anything. */
bool hazard_is_mid_library(const struct scene *scene);
