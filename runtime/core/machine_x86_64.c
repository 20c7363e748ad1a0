#include "core/machine_x86_64.h"

#include <errno.h>
#include <sys/syscall.h>

greg_t *context_register(ucontext_t *context, enum wire_register number) {
    static const int places[WIRE_REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return &context->uc_mcontext.gregs[places[number]];
}

/* The syscall instruction leaves its own end in RCX. A call that began after /proc was read, or that the kernel has
 * restarted since a debugger's stop, is known by the `mov $number, %eax` before it. */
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

/* glibc keeps it in the seventh word, mixed with the thread's secret at %fs:0x30 and rotated left by 17. */
uint64_t jump_stack_pointer(jmp_buf place) {
    uint64_t secret;
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    uint64_t word = (uint64_t)place->__jmpbuf[6];
    return (word >> 17 | word << 47) ^ secret;
}
