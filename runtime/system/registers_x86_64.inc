/* Assembler macros for entry points that have to see, or to keep, all of their caller's registers. */

#define SAVED_SIZE (17 * 8) /* enum wire_register */
#define VECTOR_SIZE 2752    /* XSAVE's standard form, up to AVX-512 */
#define VECTOR_PARTS 0xe7

.macro each_register instruction
    \instruction rax, 0
    \instruction rdx, 1
    \instruction rcx, 2
    \instruction rbx, 3
    \instruction rsi, 4
    \instruction rdi, 5
    \instruction rbp, 6
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    \instruction r\n, \n
    .endr
.endm

.macro save name, number
    mov %\name, 8 * \number(%rsp)
    .cfi_rel_offset %\name, 8 * \number
.endm

.macro restore name, number
    mov 8 * \number(%rsp), %\name
    .cfi_restore %\name
.endm

/* Expects a return address on top of the stack. Saves the registers in an array indexed by enum wire_register, calls
 * function(array, number), and reloads them from the array, which the function may have changed. An entry point without
 * a result interrupts other code, so it keeps the vector registers too. `after` labels the return address of the
 * call. */
.macro call_with_registers function, number, has_result=0, after
    sub $SAVED_SIZE, %rsp
    .cfi_adjust_cfa_offset SAVED_SIZE
    each_register save
    lea SAVED_SIZE + 8(%rsp), %rax
    mov %rax, 8 * 7(%rsp)
    mov SAVED_SIZE(%rsp), %rax
    mov %rax, 8 * 16(%rsp)
    mov %rsp, %rbx
    .cfi_def_cfa_register %rbx
    sub $VECTOR_SIZE, %rsp
    and $-64, %rsp
    .if !\has_result
    xor %edx, %edx
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    mov %rdx, 512 + 8 * \n(%rsp)
    .endr
    mov $VECTOR_PARTS, %eax
    xsave (%rsp)
    .endif
    mov %rbx, %rdi
    mov $\number, %esi
    call \function
    .ifnb \after
\after:
    .endif
    .if \has_result
    mov %rax, (%rbx)
    .else
    xor %edx, %edx
    mov $VECTOR_PARTS, %eax
    xrstor (%rsp)
    .endif
    mov %rbx, %rsp
    .cfi_def_cfa_register %rsp
    each_register restore
    add $SAVED_SIZE, %rsp
    .cfi_adjust_cfa_offset -SAVED_SIZE
.endm

.macro begin name
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro hidden_label name
    .globl \name
    .hidden \name
\name:
.endm
