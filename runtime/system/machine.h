/* What the runtime needs of the processor, in terms that fit any. A port implements this header, and replaces the other
 * files named *_x86_64. */
#pragma once

#include "system/machine_x86_64.h"
#include "wire/wire.h"

#include <setjmp.h>
#include <ucontext.h>

/* Where a context, such as the one that a signal handler is given, keeps a register. */
greg_t *context_register(ucontext_t *context, enum wire_register number);
/* If the signal has made a system call fail with EINTR, makes the thread repeat the call when the handler returns.
 * `call` is the number of the system call that the thread was last seen in, or -1. `call_end` is that call's return
 * address. */
void context_repeat_call(ucontext_t *context, long call, uint64_t call_end);
/* Makes the thread call a function, which returns to where the context would have gone on. */
void context_insert_call(ucontext_t *context, uint64_t function);
/* Clears the processor state that the ABI expects to be clear when a function returns. */
void context_prepare_return(ucontext_t *context);
/* Restores the floating-point modes that a guard's frame has saved. */
void context_set_float_control(ucontext_t *context, const uint8_t control[WIRE_FLOAT_CONTROL_SIZE]);
/* The stack pointer that a longjmp() would restore. */
uint64_t jump_stack_pointer(jmp_buf place);
