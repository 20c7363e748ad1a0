/* graft_guard(), and the table of calls that it skips after a crash.
 *
 * The bridge finds a thread's guards by unwinding its stack. Each thread also keeps its guards in a linked list, for
 * when there is no bridge or the stack is damaged. A C++ exception or a longjmp() leaves a guard without unlinking it,
 * so both are intercepted here. A switch of coroutines can still leave the list pointing anywhere, so each link is
 * checked before it is used. */
#undef _FORTIFY_SOURCE /* it would rename longjmp() */

#include "crash/guard.h"

#include "system/libc_functions.h"
#include "system/library.h"
#include "system/machine.h"
#include "system/memory.h"

#include <graft.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unwind.h>

_Static_assert(sizeof(struct wire_guard) == 40 && offsetof(struct wire_crash_state, stub_attempted) == 32 &&
                   WIRE_STUB_COUNT == 256 && WIRE_STUB_SIZE == 8,
               "guard_frame_x86_64.S has these numbers too");

/* Defined in guard_frame_x86_64.S. */
bool guard_call(void (*function)(void *), void *object, bool is_callback);
extern const char guard_return[], guard_end[], skip_stubs[];

_Thread_local uint64_t guard_chain;
struct wire_crash_state shared_crash_state = {.guard_start = (uint64_t)guard_call,
                                              .guard_end = (uint64_t)guard_end,
                                              .guard_return = (uint64_t)guard_return,
                                              .stubs = (uint64_t)skip_stubs};

bool graft_guard(void (*fn)(void *), void *arg) {
    for (uint64_t i = 0, count = shared_crash_state.skip_count; i < count; i++) {
        struct wire_guard_skip *skip = &shared_crash_state.skips[i];
        if (skip->in_use && skip->function == (uint64_t)fn && (skip->all_objects || skip->object == (uint64_t)arg)) {
            atomic_store_explicit(&skip->attempted, true, memory_order_relaxed);
            return false;
        }
    }
    return guard_call(fn, arg, false);
}

void guard_skip(const struct wire_guard *guard) {
    uint64_t count = shared_crash_state.skip_count;
    uint64_t slot = count;
    for (uint64_t i = 0; i < count; i++) {
        struct wire_guard_skip *skip = &shared_crash_state.skips[i];
        if (skip->in_use && skip->function == guard->function) {
            if (skip->object != guard->object)
                skip->all_objects = true;
            return;
        }
        if (!skip->in_use)
            slot = i;
    }
    if (slot == WIRE_GUARD_SKIP_LIMIT)
        return;
    struct wire_guard_skip *skip = &shared_crash_state.skips[slot];
    skip->function = guard->function;
    skip->object = guard->object;
    skip->all_objects = false;
    skip->attempted = false;
    skip->in_use = true;
    if (slot == count)
        shared_crash_state.skip_count = count + 1;
}

void guard_clear_skips(void) {
    shared_crash_state.skip_count = 0;
}

static const struct wire_guard *checked_guard(uint64_t address) {
    const struct wire_guard *guard = (const struct wire_guard *)address;
    return address && memory_can_read(address, sizeof *guard) && guard->canary == ~address ? guard : NULL;
}

static uint64_t first_above(uint64_t stack_pointer) {
    uint64_t address = guard_chain;
    while (address && address < stack_pointer) {
        const struct wire_guard *guard = checked_guard(address);
        address = guard && guard->parent > address ? guard->parent : 0;
    }
    return address;
}

const struct wire_guard *guard_innermost(uint64_t stack_pointer) {
    return checked_guard(first_above(stack_pointer));
}

void guard_forget_below(uint64_t stack_pointer) {
    guard_chain = first_above(stack_pointer);
}

/* The personality routine of a guard's frame. The C++ unwinder calls it once while it looks for a handler, and once
 * when it drops the frame. */
_Unwind_Reason_Code guard_personality(int version, _Unwind_Action actions) {
    (void)version;
    if (actions & _UA_CLEANUP_PHASE) {
        const struct wire_guard *guard = checked_guard(guard_chain);
        guard_chain = guard ? guard->parent : 0;
    }
    return _URC_CONTINUE_UNWIND;
}

/* The personality routine of guard_call_callback(). A handler further out would leave the safe point's work half done.
 * So the search ends here, and the exception counts as uncaught inside the guard. */
_Unwind_Reason_Code callback_personality(int version, _Unwind_Action actions) {
    (void)version;
    return actions & _UA_SEARCH_PHASE ? _URC_FATAL_PHASE1_ERROR : _URC_CONTINUE_UNWIND;
}

static _Noreturn void jump(enum libc_name name, jmp_buf place, int value) {
    void (*real)(jmp_buf, int) = libc_function(name);
    guard_forget_below(jump_stack_pointer(place));
    real(place, value);
    __builtin_unreachable();
}

/* In glibc, longjmp(), _longjmp() and siglongjmp() are one function. */
RUNTIME_EXPORT void longjmp(jmp_buf env, int val) {
    jump(LIBC_LONGJMP, env, val);
}

RUNTIME_EXPORT void _longjmp(jmp_buf env, int val) __attribute__((alias("longjmp")));
RUNTIME_EXPORT void siglongjmp(sigjmp_buf env, int val) __attribute__((alias("longjmp")));

RUNTIME_EXPORT _Noreturn void __longjmp_chk(jmp_buf env, int val) {
    jump(LIBC_LONGJMP_CHK, env, val);
}
