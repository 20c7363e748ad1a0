#include "features/crash/unsafe_frames.h"

#include "base/memory.h"
#include "features/crash/libc.h"

#include <string.h>

/* Whether the frame is in a part of the runtime that only passes a call on, and so holds no state. */
static bool is_pass_through(const struct crash_context *crash, const struct frame *frame, const char *symbol) {
    return (frame->site >= crash->state.guard_start && frame->site < crash->state.guard_end) ||
           (frame->site >= crash->resume_code[0] && frame->site < crash->resume_code[1]) ||
           symbol_is_listed(" graft_guard skip_stubs run_set_up set_up_has_returned pthread_mutex_lock "
                            "pthread_mutex_trylock pthread_mutex_unlock mtx_lock mtx_unlock ",
                            symbol);
}

static const char *why_unsafe(const struct crash_context *crash, const struct frame *frame) {
    const char *symbol = frame_symbol(frame);
    if (!frame->image || !symbol[0])
        return NULL;
    if (crash->report.signal == SIGABRT && (strstr(symbol, "__sanitizer") || string_starts_with(symbol, "__asan_")))
        return "a sanitizer has reported an error, and can't go on";
    const char *reason = libc_why_unsafe(symbol);
    if (reason)
        return reason;
    if (frame->image->is_runtime && !is_pass_through(crash, frame, symbol))
        return "it is inside Graft's runtime";
    return NULL;
}

struct unsafe_frame unsafe_frame_find(const struct crash_context *crash) {
    if (crash->report.in_allocator)
        return (struct unsafe_frame){0, libc_why_unsafe("malloc")};
    const struct frame *frames = crash->stack.frames;
    struct unsafe_frame found = {crash->stack.count, NULL};
    /* The runtime's malloc() probes the stack, so an overflow there happens before the allocator is entered. */
    size_t first = 0;
    while (crash->is_stack_overflow && first < crash->stack.count && frames[first].image &&
           frames[first].image->is_runtime)
        first++;
    for (size_t i = first; i < crash->stack.count && !found.reason; i++) {
        if (i && frames[i].interrupted)
            found = (struct unsafe_frame){i, "it is in a signal handler, which may have interrupted anything"};
        else if (!i || frames[i].site != frames[i - 1].site)
            found.reason = why_unsafe(crash, &frames[i]);
        found.frame = found.reason ? i : found.frame;
    }
    return found;
}

/* A thread that waits in a system call doesn't count, since it won't move on by itself. */
bool crash_is_in_library(const struct crash_context *crash) {
    const struct frame *top = &crash->stack.frames[0];
    if (top->image && !top->image->is_runtime && !frame_is_in_libc(top) && program_unit_at(crash->program, top->site))
        return false;
    return !frame_is_at_system_call(top, game_memory(crash->game));
}
