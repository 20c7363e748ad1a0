/* Where a call leaves its old code: at the return of its callee, or when an exception comes out of that. */
#include "resume/internal.h"

#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

_Static_assert(offsetof(struct wire_resume_state, traps) == 56 && sizeof(struct wire_return_trap) == 24 &&
                   WIRE_RETURN_TRAP_COUNT == 512 && offsetof(struct wire_activation, frame_address) == 16,
               "entries_x86_64.S has these numbers too");

struct wire_resume_state shared_resume_state = {.code_start = (uint64_t)resume_code_start,
                                                .code_end = (uint64_t)resume_code_end,
                                                .return_traps = (uint64_t)return_traps,
                                                .continuation_return = (uint64_t)continuation_return,
                                                .code_trap_return = (uint64_t)code_trap_return,
                                                .parked_return = (uint64_t)parked_return};

uint64_t resume_state(void) {
    return (uint64_t)&shared_resume_state;
}

/* Only the pages that are used take memory. */
void resume_reserve(void) {
    void *storage = shared_resume_state.storage ? MAP_FAILED
                                                : mmap(NULL, WIRE_STORAGE_SIZE, PROT_READ | PROT_WRITE,
                                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (storage != MAP_FAILED)
        shared_resume_state.storage = (uint64_t)storage;
}

/* From the start of a trap, the flag can't be set in time; a trap's own address is a good place to be paused. */
bool resume_is_in_transit(uint64_t pc) {
    return is_in_transit || code_traps_hold(pc) ||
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

/* The outermost call comes first, as its set-up once did. */
void resume_set_up(void) {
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

/* While it waits, the bridge may give the trap another activation. */
void return_trap_spring(struct wire_return_trap *trap, uint64_t *registers) {
    for (unsigned waited = 0;;) {
        is_in_transit = true;
        resume_set_up();
        if (activation_of(trap)->set_up.progress == WIRE_SET_UP_DONE)
            break;
        is_in_transit = false;
        parking_wait(&waited);
    }
    struct wire_activation *activation = activation_of(trap);
    trap->slot = 0;
    activation_enter(activation, registers, NULL);
}

/* For entries_x86_64.S. The two numbers are still in the registers that the callee has returned them in. */
void return_trap_reached(uint64_t *registers, int unused, double first, double second) {
    (void)unused;
    is_in_transit = true;
    uint64_t *slot = (uint64_t *)registers[WIRE_SP] - 1;
    struct wire_return_trap *trap = return_trap_at(*slot);
    if (trap && trap->activation) {
        callee_result[0] = registers[WIRE_RAX];
        callee_result[1] = registers[WIRE_RDX];
        memcpy(&callee_result[2], &first, sizeof first);
        memcpy(&callee_result[3], &second, sizeof second);
        return_trap_spring(trap, registers);
    }
    if (trap) {
        *slot = trap->return_address;
        trap->slot = 0;
    }
    is_in_transit = false;
}

/* The unwinder has left the frames below, and those of the traps that it has passed, so this one is the nearest. */
static struct wire_return_trap *nearest_trap(void) {
    struct wire_return_trap *nearest = NULL;
    for (size_t i = 0; i < WIRE_RETURN_TRAP_COUNT; i++) {
        struct wire_return_trap *trap = &shared_resume_state.traps[i];
        if (trap->slot > (uint64_t)__builtin_frame_address(0) && (!nearest || trap->slot < nearest->slot) &&
            libc_can_read(trap->slot, sizeof(uint64_t)) && return_trap_at(*(const uint64_t *)trap->slot) == trap)
            nearest = trap;
    }
    return nearest;
}

/* The old code would destroy the locals as it knew them, so the exception is thrown on in the continuation. */
_Unwind_Reason_Code return_trap_personality(int version, _Unwind_Action actions, uint64_t kind,
                                            struct _Unwind_Exception *exception) {
    (void)version, (void)kind;
    struct wire_return_trap *trap = actions & _UA_CLEANUP_PHASE ? nearest_trap() : NULL;
    if (!trap)
        return _URC_CONTINUE_UNWIND;
    is_in_transit = true;
    resume_set_up();
    struct wire_activation *activation = activation_of(trap);
    trap->slot = 0; /* the unwinder has yet to read its return address, which stays */
    if (activation && activation->throw_point && activation->set_up.progress == WIRE_SET_UP_DONE)
        activation_enter(activation, NULL, exception);
    is_in_transit = false;
    return _URC_CONTINUE_UNWIND;
}
