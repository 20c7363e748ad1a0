/* The frame of a guard, and the stubs that the bridge puts in the place of skipped functions.
 *
 * A guard is a setjmp() that costs a few pushes. It saves the callee-saved registers, builds a struct wire_guard below
 * them, and calls the function. To recover from a crash, the signal handler points the stack at that struct and the
 * thread at guard_failed. The pops of a normal return then restore the caller's registers. */

#define CANARY 0 /* offsets in struct wire_guard */
#define PARENT 8
#define FUNCTION 16
#define OBJECT 24
#define SSE_CONTROL 32
#define X87_CONTROL 36
#define IS_CALLBACK 38
#define RECORD_SIZE 40

#define STUB_COUNT 256    /* WIRE_STUB_COUNT */
#define STUB_ATTEMPTED 32 /* the offset in struct wire_crash_state */

.macro hidden_label name
    .globl \name
    .hidden \name
\name:
.endm

.macro save register
    push \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
.endm

.macro restore register
    pop \register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
.endm

    .text
    .p2align 4
    .type guard_call_callback, @function
hidden_label guard_call_callback
    .cfi_startproc
    .cfi_personality 0x1b, callback_personality
    sub $8, %rsp
    .cfi_adjust_cfa_offset 8
    mov $1, %edx
    call guard_call
    add $8, %rsp
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
    .size guard_call_callback, . - guard_call_callback

    .p2align 4
    .type guard_call, @function
hidden_label guard_call
    .cfi_startproc
    .cfi_personality 0x1b, guard_personality /* a signed 32-bit offset */
    save %rbp
    save %rbx
    save %r12
    save %r13
    save %r14
    save %r15
    sub $RECORD_SIZE, %rsp
    .cfi_adjust_cfa_offset RECORD_SIZE

    mov %rsp, %rax
    not %rax
    mov %rax, CANARY(%rsp)
    mov guard_chain@gottpoff(%rip), %rcx
    mov %fs:(%rcx), %rax
    mov %rax, PARENT(%rsp)
    mov %rdi, FUNCTION(%rsp)
    mov %rsi, OBJECT(%rsp)
    stmxcsr SSE_CONTROL(%rsp)
    fnstcw X87_CONTROL(%rsp)
    movzbl %dl, %edx
    mov %dx, IS_CALLBACK(%rsp)
    mov %rsp, %fs:(%rcx)

    mov %rdi, %rax
    mov %rsi, %rdi
    call *%rax
hidden_label guard_return
    mov $1, %eax
1:
    .cfi_remember_state
    mov guard_chain@gottpoff(%rip), %rcx
    mov PARENT(%rsp), %rdx
    mov %rdx, %fs:(%rcx)
    movq $0, CANARY(%rsp)
    add $RECORD_SIZE, %rsp
    .cfi_adjust_cfa_offset -RECORD_SIZE
    restore %r15
    restore %r14
    restore %r13
    restore %r12
    restore %rbx
    restore %rbp
    ret

    .cfi_restore_state
    nop /* guard_failed can be a return address, and unwinders look at the byte before one */
hidden_label guard_failed
    xor %eax, %eax
    jmp 1b
    .cfi_endproc
hidden_label guard_end
    .size guard_call, . - guard_call

/* Each stub notes that it was called, and returns. It is WIRE_STUB_SIZE bytes long, and changes no register. */
    .p2align 4
    .type skip_stubs, @function
hidden_label skip_stubs
    .cfi_startproc
    .set stub, 0
    .rept STUB_COUNT
    movb $1, shared_crash_state + STUB_ATTEMPTED + stub(%rip)
    ret
    .set stub, stub + 1
    .endr
    .cfi_endproc
    .size skip_stubs, . - skip_stubs

    .section .note.GNU-stack, "", @progbits
