/* Implements machine.h for x86-64, with the contexts of Linux and glibc. */
#include "system/machine.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    DIRECTION_FLAG = 1 << 10
};

greg_t *context_register(ucontext_t *context, enum wire_register number) {
    static const int places[WIRE_REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return &context->uc_mcontext.gregs[places[number]];
}

/* The syscall instruction (0f 05) leaves its own end address in RCX, which shows that the thread has just made a system
 * call. `call` is of no use if the call began after /proc was read, or if the kernel has restarted it since a
 * debugger's stop. The number is then taken from the `mov $number, %eax` (b8) before the instruction. */
void context_repeat_call(ucontext_t *context, long call, uint64_t call_end) {
    greg_t *registers = context->uc_mcontext.gregs;
    if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP])
        return;
    const unsigned char *end = (const unsigned char *)registers[REG_RIP];
    call = call_end == (uintptr_t)end ? call : -1;
    if ((call < 0 || call == SYS_restart_syscall) && end[-7] == 0xb8 && end[-4] == 0 && end[-3] == 0)
        call = end[-6] | end[-5] << 8;
    if (call < 0 || call == SYS_restart_syscall || call == SYS_close || end[-2] != 0x0f || end[-1] != 0x05)
        return;
    registers[REG_RAX] = call;
    registers[REG_RIP] -= 2;
}

/* glibc keeps the stack pointer in the seventh word, XORed with the thread's secret at %fs:0x30 and rotated left by
 * 17. */
uint64_t jump_stack_pointer(jmp_buf place) {
    uint64_t secret;
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    uint64_t word = (uint64_t)place->__jmpbuf[6];
    return (word >> 17 | word << 47) ^ secret;
}

void context_insert_call(ucontext_t *context, uint64_t function) {
    greg_t *registers = context->uc_mcontext.gregs;
    registers[REG_RSP] -= (greg_t)sizeof(greg_t);
    *(greg_t *)registers[REG_RSP] = registers[REG_RIP];
    registers[REG_RIP] = (greg_t)function;
}

/* At a return the x87 stack is empty, no x87 exception is pending, and string instructions count upwards. */
void context_prepare_return(ucontext_t *context) {
    context->uc_mcontext.fpregs->swd = 0;
    context->uc_mcontext.fpregs->ftw = 0;
    context->uc_mcontext.gregs[REG_EFL] &= ~(greg_t)DIRECTION_FLAG;
}

void context_set_float_control(ucontext_t *context, const uint8_t control[WIRE_FLOAT_CONTROL_SIZE]) {
    fpregset_t state = context->uc_mcontext.fpregs;
    memcpy(&state->mxcsr, control, sizeof state->mxcsr);
    memcpy(&state->cwd, control + sizeof state->mxcsr, sizeof state->cwd);
}
