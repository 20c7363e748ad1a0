/* What the runtime needs to know of the processor, besides its assembly files and crash/resume_x86_64.c. */
#pragma once

#include "wire/wire.h"

#include <setjmp.h>
#include <ucontext.h>

/* Where a signal's context keeps a register. */
greg_t *context_register(ucontext_t *context, enum wire_register number);
/* If the signal has made a system call fail, has the thread make it again. `call` is the number of the one that it was
 * last seen in, or -1, and `call_end` that call's return address. */
void context_repeat_call(ucontext_t *context, long call, uint64_t call_end);
/* The stack pointer that a longjmp() would restore. */
uint64_t jump_stack_pointer(jmp_buf place);

/* A stack that is nearly full overflows here, where that can still be recovered from. */
static inline void probe_stack(void) {
    __asm__ volatile("cmpb $0, -1024(%%rsp)" ::: "cc", "memory");
}
