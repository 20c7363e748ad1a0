/* The processor's part in resuming a call. entries_x86_64.S and traps_x86_64.c implement it. */
#pragma once

#include "wire/resume.h"

#include <stdbool.h>

/* Labels that struct wire_resume_state describes. */
extern const char resume_code_start[], resume_code_end[], return_traps[];
extern const char continuation_return[], code_trap_return[], parked_return[];
/* A crashed thread is made to call this, below its red zone, to wait for a fix. */
extern const char parking_entry[];

/* Calls a continuation as if from the caller of the old frame. `registers` are that caller's. */
_Noreturn void continuation_call(const struct wire_activation *activation, const uint64_t *registers, uint64_t self);
/* Goes on at activation->code, in a frame that is still on the stack. */
_Noreturn void continuation_jump(const struct wire_activation *activation, const uint64_t *registers);

enum {
    CODE_TRAP_STUB_SIZE = 64,
    CODE_TRAP_REACH = 1 << 30 /* how far a stub may be from its trap */
};

/* Generates a code trap: the jump to write at `address`, and the stub that the jump leads to, which calls
 * code_trap_reached(). Returns the size of the stub. */
uint32_t code_trap_encode(uint64_t address, uint64_t stub, uint8_t jump[WIRE_CODE_TRAP_SIZE],
                          uint8_t code[CODE_TRAP_STUB_SIZE]);
/* Keeps what a callee has just returned, for graft_resume_result(). `first` and `second` are its floating-point
 * results. */
void callee_result_save(const uint64_t *registers, double first, double second);
