/* Finds the loop in which a crashed thread can be parked. A crash directly in the main loop has no call that could
 * be skipped, and the loop must not end. So the thread drops the current pass and waits in that frame for the fix. */
#pragma once

#include "features/crash/context.h"

struct main_loop {
    const struct frame *frame;
    uint64_t start, end;      /* the addresses of its code */
    uint64_t safe_point_site; /* an instruction in the loop that leads to the safe point; 0 if none is known */
};

/* Finds, among the frames from `start` to `end`, the loop that leads to the safe point, or else the outermost.
 * Returns false if there is none whose frame could be resumed. */
bool main_loop_find(const struct crash_context *crash, size_t start, size_t end, struct main_loop *loop);
/* Fills in what the runtime needs to park the thread in the loop. */
void main_loop_describe(const struct crash_context *crash, const struct main_loop *loop, struct wire_verdict *verdict);
