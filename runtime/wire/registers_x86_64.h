/* The registers of x86-64 in DWARF's numbering, and the roles that the System V ABI gives them. Code that is not
 * specific to the processor uses only the roles, such as WIRE_PC and WIRE_SP. */
#pragma once

enum wire_register {
    WIRE_RAX,
    WIRE_RDX,
    WIRE_RCX,
    WIRE_RBX,
    WIRE_RSI,
    WIRE_RDI,
    WIRE_RBP,
    WIRE_RSP,
    WIRE_R8,
    WIRE_R9,
    WIRE_R10,
    WIRE_R11,
    WIRE_R12,
    WIRE_R13,
    WIRE_R14,
    WIRE_R15,
    WIRE_RIP,
    WIRE_REGISTER_COUNT,

    WIRE_PC = WIRE_RIP,
    WIRE_SP = WIRE_RSP,
    WIRE_RESULT = WIRE_RAX,
    WIRE_SCRATCH = WIRE_R11 /* free at a function's entry, so a hook keeps the address of its target here */
};

enum {
    WIRE_CALLEE_SAVED = 1 << WIRE_RBX | 1 << WIRE_RBP | 1 << WIRE_R12 | 1 << WIRE_R13 | 1 << WIRE_R14 | 1 << WIRE_R15,
    WIRE_RED_ZONE = 128,         /* the bytes below the stack pointer that a function may use */
    WIRE_STACK_ALIGNMENT = 16,   /* of the stack pointer at a call */
    WIRE_FLOAT_CONTROL_SIZE = 6, /* MXCSR, then the x87 control word */
    WIRE_ACTIVATION_OFFSET = 8,  /* from the stack pointer of the frame that calls a continuation to its activation */
    WIRE_CODE_TRAP_SIZE = 5      /* a jump with a 32-bit displacement */
};

/* lldb's names: for all registers in the order above, for the thread pointer, and for a call's first argument. */
#define WIRE_REGISTER_NAMES "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip"
#define WIRE_THREAD_POINTER_NAME "fs_base"
#define WIRE_ARGUMENT_NAME "rdi"
