/* Goes on from a crash by editing the context that the kernel saved for the signal handler. When the handler returns,
 * the kernel loads those registers, leaves the alternate stack and restores the signal mask, all in one step. */
#include "crash/recover.h"

#include "core/safe_point.h"
#include "crash/guard.h"
#include "crash/libc_locks.h"
#include "crash/mutexes.h"
#include "resume/entries.h"
#include "resume/parking.h"
#include "system/machine.h"
#include "system/sanitizers.h"

#include <graft.h>
#include <time.h>

enum {
    FRAME_NS = 16 * 1000 * 1000
};

/* Stands in for the safe point that the dropped call would have reached. That call may also be the one that paces the
 * game, and will crash again, so this takes the time of a frame. */
static void reach_safe_point(void) {
    nanosleep(&(struct timespec){.tv_nsec = FRAME_NS}, NULL);
    graft_poll();
}

static void leave_guard(ucontext_t *context, const struct wire_guard *guard, bool skip) {
    *context_register(context, WIRE_SP) = (greg_t)guard;
    *context_register(context, WIRE_PC) = (greg_t)guard_failed;
    context_set_float_control(context, guard->float_control);
    if (guard->is_callback)
        return; /* otherwise a graft_after_crash() callback that crashes would run again in every frame */
    if (skip)
        guard_skip(guard);
    safe_point_note_crash();
}

static void return_to_caller(ucontext_t *context, const struct wire_verdict *verdict) {
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++)
        if (verdict->known >> i & 1)
            *context_register(context, i) = (greg_t)verdict->registers[i];
    safe_point_note_crash();
}

void crash_recover(ucontext_t *context, const struct wire_verdict *verdict) {
    uint64_t pc = (uint64_t)*context_register(context, WIRE_PC);
    uint64_t from = (uint64_t)*context_register(context, WIRE_SP) - WIRE_RED_ZONE;
    if (verdict->action == WIRE_LEAVE_GUARD)
        leave_guard(context, (const struct wire_guard *)verdict->guard, !verdict->leads_to_safe_point);
    else
        return_to_caller(context, verdict);
    uint64_t to = (uint64_t)*context_register(context, WIRE_SP);
    context_prepare_return(context);

    guard_forget_below(to + (verdict->action == WIRE_LEAVE_GUARD));
    libc_locks_release(pc, from, to);
    mutexes_release(verdict);
    /* The dropped frames never get to clear the redzones that AddressSanitizer has marked around their variables. */
    if (__asan_unpoison_memory_region && from < to && to - from < UINT32_MAX)
        __asan_unpoison_memory_region((void *)from, to - from);
    if (verdict->action == WIRE_PARK) {
        parking_prepare(verdict);
        *context_register(context, WIRE_SP) -= WIRE_RED_ZONE;
        context_insert_call(context, (uint64_t)parking_entry);
    } else if (verdict->leads_to_safe_point) {
        context_insert_call(context, (uint64_t)reach_safe_point);
    }
}
