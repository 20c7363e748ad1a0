/* A running call leaves its old code when its callee returns, or when an exception comes out of the callee. The bridge
 * has replaced the callee's return address by that of a trap, whose code in entries_x86_64.S leads here in either
 * case. */
#include "resume/return_traps.h"

#include "resume/activation.h"
#include "resume/code_traps.h"
#include "resume/entries.h"
#include "resume/parking.h"
#include "system/machine.h"
#include "system/memory.h"

#include <stddef.h>
#include <unistd.h>
#include <unwind.h>

struct wire_resume_state shared_resume_state = {.code_start = (uint64_t)resume_code_start,
                                                .code_end = (uint64_t)resume_code_end,
                                                .return_traps = (uint64_t)return_traps,
                                                .continuation_return = (uint64_t)continuation_return,
                                                .code_trap_return = (uint64_t)code_trap_return,
                                                .parked_return = (uint64_t)parked_return};

void resume_reserve_storage(void) {
    void *storage = shared_resume_state.storage ? NULL : memory_reserve(WIRE_STORAGE_SIZE);
    if (storage)
        shared_resume_state.storage = (uint64_t)storage;
}

/* The first instructions of a trap run before the flag can be set, so they are known by their addresses. A thread at
 * the trap's very first byte has not begun yet, and may be paused. */
bool resume_is_in_transit(uint64_t pc) {
    return is_in_transit || code_traps_contain(pc) ||
           (pc >= (uint64_t)resume_code_start && pc < (uint64_t)resume_code_end && !return_trap_at(pc));
}

struct wire_return_trap *return_trap_at(uint64_t address) {
    uint64_t offset = address - (uint64_t)return_traps;
    bool is_one = offset % WIRE_RETURN_TRAP_SIZE == 0 && offset / WIRE_RETURN_TRAP_SIZE < WIRE_RETURN_TRAP_COUNT;
    return is_one ? &shared_resume_state.traps[offset / WIRE_RETURN_TRAP_SIZE] : NULL;
}

static struct wire_activation *activation_of(const struct wire_return_trap *trap) {
    return trap->slot ? (struct wire_activation *)trap->activation : NULL;
}

/* The outermost call goes first, in the order in which the original set-ups ran. */
void return_traps_run_set_ups(void) {
    for (int self = gettid();;) {
        struct wire_activation *next = NULL;
        for (size_t i = 0; i < WIRE_RETURN_TRAP_COUNT; i++) {
            struct wire_activation *activation = activation_of(&shared_resume_state.traps[i]);
            if (activation && activation->thread == self && activation->set_up.progress == WIRE_SET_UP_DUE &&
                (!next || activation->frame_address > next->frame_address))
                next = activation;
        }
        if (!next)
            return;
        activation_set_up(next);
    }
}

/* The activation is looked up anew each time: while the thread waits, the bridge may give the trap another. */
void return_trap_take(struct wire_return_trap *trap, uint64_t *registers) {
    for (unsigned waited = 0;;) {
        is_in_transit = true;
        return_traps_run_set_ups();
        if (activation_of(trap)->set_up.progress == WIRE_SET_UP_DONE)
            break;
        is_in_transit = false;
        parking_wait(&waited);
    }
    struct wire_activation *activation = activation_of(trap);
    trap->slot = 0;
    activation_enter(activation, registers, NULL);
}

/* Called by entries_x86_64.S. `first` and `second` pick up the registers in which the callee has returned
 * floating-point values. A trap without an activation only frees itself, and lets the return go on. */
void return_trap_reached(uint64_t *registers, int unused, double first, double second) {
    (void)unused;
    is_in_transit = true;
    uint64_t *slot = return_slot_below(registers[WIRE_SP]);
    struct wire_return_trap *trap = return_trap_at(*slot);
    if (trap && trap->activation) {
        callee_result_save(registers, first, second);
        return_trap_take(trap, registers);
    }
    if (trap) {
        *slot = trap->return_address;
        trap->slot = 0;
    }
    is_in_transit = false;
}

/* The trap that an exception has come to. The unwinder has freed each trap that it has passed, so this is the innermost
 * one that is still on the stack. */
static struct wire_return_trap *nearest_trap(void) {
    struct wire_return_trap *nearest = NULL;
    for (size_t i = 0; i < WIRE_RETURN_TRAP_COUNT; i++) {
        struct wire_return_trap *trap = &shared_resume_state.traps[i];
        if (trap->slot > (uint64_t)__builtin_frame_address(0) && (!nearest || trap->slot < nearest->slot) &&
            memory_can_read(trap->slot, sizeof(uint64_t)) && return_trap_at(*(const uint64_t *)trap->slot) == trap)
            nearest = trap;
    }
    return nearest;
}

/* The personality routine of the traps. The old code would destroy the locals as it knew them, so the exception is
 * rethrown in the continuation. */
_Unwind_Reason_Code return_trap_personality(int version, _Unwind_Action actions, uint64_t kind,
                                            struct _Unwind_Exception *exception) {
    (void)version, (void)kind;
    struct wire_return_trap *trap = actions & _UA_CLEANUP_PHASE ? nearest_trap() : NULL;
    if (!trap)
        return _URC_CONTINUE_UNWIND;
    is_in_transit = true;
    return_traps_run_set_ups();
    struct wire_activation *activation = activation_of(trap);
    trap->slot = 0; /* return_address stays, since the unwinder has yet to read it */
    if (activation && activation->throw_point && activation->set_up.progress == WIRE_SET_UP_DONE)
        activation_enter(activation, NULL, exception);
    is_in_transit = false;
    return _URC_CONTINUE_UNWIND;
}
