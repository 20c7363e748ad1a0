/* What the files of resume/ share. wire/resume.h describes the mechanism. */
#pragma once

#include "core/runtime.h"
#include "wire/resume.h"

extern struct wire_resume_state shared_resume_state;

/* ---- entries_x86_64.S ---- */

extern const char resume_code_start[], resume_code_end[], return_traps[], code_trap_entry[];
extern const char continuation_return[], code_trap_return[], parked_return[];

/* Calls a continuation as if from the caller of the old frame, whose registers these are. */
_Noreturn void continuation_call(const struct wire_activation *activation, const uint64_t *registers, uint64_t self);
/* Goes on in a frame that is still there. */
_Noreturn void continuation_jump(const struct wire_activation *activation, const uint64_t *registers);

/* ---- return_traps.c ---- */

/* The trap at this address, or null. */
struct wire_return_trap *return_trap_at(uint64_t address);
/* The thread has come to a trap that has an activation. */
_Noreturn void return_trap_spring(struct wire_return_trap *trap, uint64_t *registers);

/* ---- activation.c ---- */

/* What the callee has returned: rax, rdx, xmm0 and xmm1. */
extern _Thread_local uint64_t callee_result[4];
/* See resume_is_in_transit(). */
extern _Thread_local volatile bool is_in_transit;

/* Runs the steps on the way to the activation's point, and comes back. */
void activation_set_up(struct wire_activation *activation);
/* `registers` are null if an exception has come. */
_Noreturn void activation_enter(struct wire_activation *activation, const uint64_t *registers, void *exception);

/* ---- code_traps_x86_64.c ---- */

bool code_traps_hold(uint64_t pc);

/* ---- parking.c ---- */

/* One moment of waiting for a fix. `since` starts at 0, and is the callee's. */
void parking_wait(unsigned *since);
