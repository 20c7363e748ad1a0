/* Finds the frames that recovery must not unwind through. Unwinding drops a frame without running the rest of its
 * code, so a frame of malloc(), of the loader or of a signal handler would leave a lock held or a structure half
 * changed. */
#pragma once

#include "features/crash/context.h"

struct unsafe_frame {
    size_t frame;       /* the innermost such frame; the stack's count if there is none */
    const char *reason; /* a clause for the user; null if there is none */
};

struct unsafe_frame unsafe_frame_find(const struct crash_context *crash);
/* Whether the thread is running code other than the game's own. A thread that is told to abandon its call may then
 * be in the middle of anything. */
bool crash_is_in_library(const struct crash_context *crash);
