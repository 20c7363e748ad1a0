/* A crash that has no call to skip is in a loop that must go on. Its thread can wait there for the fix. */
#pragma once

#include "features/crash/scene.h"

struct loop {
    const struct frame *frame;
    uint64_t start, end; /* its code */
    uint64_t way;        /* an instruction in it that leads to the safe point; 0 if none is known */
};

/* The main loop among the frames from `start` to `end`, or another thread's outermost. False if there is none whose
 * frame could be resumed. */
bool loop_find(const struct scene *scene, size_t start, size_t end, struct loop *loop);
/* Fills in what the runtime needs to wait in it. */
void loop_describe(const struct scene *scene, const struct loop *loop, struct wire_verdict *verdict);
