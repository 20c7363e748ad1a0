/* Goes on from a crash by editing the context that the kernel saved for the signal handler. When the handler returns,
 * the kernel loads those registers, leaves the alternate stack and restores the signal mask, all in one step. */
#include "core/machine_x86_64.h"
#include "crash/internal.h"

#include <graft.h>
#include <time.h>

enum {
    DIRECTION_FLAG = 1 << 10,
    FRAME_NS = 16 * 1000 * 1000
};

/* The call that was left may be the one that paces the game, and will crash again, so this takes a frame's time. */
static void reach_safe_point(void) {
    nanosleep(&(struct timespec){.tv_nsec = FRAME_NS}, NULL);
    graft_poll();
}

static void insert_call(greg_t *registers, uint64_t function) {
    registers[REG_RSP] -= (greg_t)sizeof(greg_t);
    *(greg_t *)registers[REG_RSP] = registers[REG_RIP];
    registers[REG_RIP] = (greg_t)function;
}

static void leave_guard(mcontext_t *machine, const struct wire_guard *guard, bool skip) {
    machine->gregs[REG_RSP] = (greg_t)guard;
    machine->gregs[REG_RIP] = (greg_t)guard_failed;
    machine->fpregs->mxcsr = guard->sse_control;
    machine->fpregs->cwd = guard->x87_control;
    if (guard->is_callback)
        return; /* a callback for after a crash that crashed would otherwise run in every frame */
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

void resume(ucontext_t *context, const struct wire_verdict *verdict) {
    mcontext_t *machine = &context->uc_mcontext;
    uint64_t pc = (uint64_t)machine->gregs[REG_RIP];
    uint64_t from = (uint64_t)machine->gregs[REG_RSP] - WIRE_RED_ZONE;
    if (verdict->action == WIRE_LEAVE_GUARD)
        leave_guard(machine, (const struct wire_guard *)verdict->guard, !verdict->leads_to_safe_point);
    else
        return_to_caller(context, verdict);
    uint64_t to = (uint64_t)machine->gregs[REG_RSP];

    /* At a return, the ABI has the x87 stack empty with no exception pending, and string operations going up. */
    machine->fpregs->swd = 0;
    machine->fpregs->ftw = 0;
    machine->gregs[REG_EFL] &= ~(greg_t)DIRECTION_FLAG;

    guard_forget_below(to + (verdict->action == WIRE_LEAVE_GUARD));
    libc_release(pc, from, to);
    mutexes_release(verdict);
    /* The frames that are dropped don't get to clear the marks around their variables. */
    if (__asan_unpoison_memory_region && from < to && to - from < UINT32_MAX)
        __asan_unpoison_memory_region((void *)from, to - from);
    if (verdict->action == WIRE_PARK) {
        parking_prepare(verdict);
        machine->gregs[REG_RSP] -= WIRE_RED_ZONE;
        insert_call(machine->gregs, (uint64_t)parking_entry);
    } else if (verdict->leads_to_safe_point) {
        insert_call(machine->gregs, (uint64_t)reach_safe_point);
    }
}
