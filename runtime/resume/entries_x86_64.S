/* The code that leads a thread out of an old frame and into its continuation. Each piece has call frame information
 * that lets debuggers and C++ exceptions see the stack as the source has it. */

#include "system/registers_x86_64.inc"

#define TRAP_COUNT 512 /* WIRE_RETURN_TRAP_COUNT, each of WIRE_RETURN_TRAP_SIZE bytes */
#define TRAPS 56       /* in struct wire_resume_state */
#define TRAP_RECORD_SIZE 24
#define RED_ZONE 128

#define CODE 0 /* struct wire_activation */
#define STACK 8
#define FRAME_ADDRESS 16

    .text
    .p2align 4
hidden_label resume_code_start

/* The return traps. Each takes the place of a return address on the stack. The word before a trap holds the distance to
 * the real return address, for unwinders, as with safe_point_return_trap. */
    .cfi_startproc
    .cfi_personality 0x1b, return_trap_personality
    .cfi_def_cfa %rsp, 8
    .cfi_escape 0x14, 7, 1 /* DW_CFA_val_offset rsp, -8 */
    /* DW_CFA_expression rip: DW_OP_breg16 0, DW_OP_breg16 -9, DW_OP_deref, DW_OP_plus */
    .cfi_escape 0x10, 16, 6, 0x80, 0, 0x80, 0x77, 0x06, 0x22
    .set trap, 0
    .rept TRAP_COUNT
    .quad shared_resume_state + TRAPS + TRAP_RECORD_SIZE * trap - 1f
    nop
    .if trap == 0
hidden_label return_traps
    .endif
1:  call .Lreturn_trap_entry
    .p2align 4
    .set trap, trap + 1
    .endr
    .cfi_endproc

.Lreturn_trap_entry:
    .cfi_startproc
    subq $5, (%rsp) /* the trap's own address, so that the stack is as it was before the return */
    call_with_registers return_trap_reached, 0
    ret
    .cfi_endproc

/* Defines an entry that interrupts the game's code. It is entered below that code's red zone, with a return address
 * that is one byte into the interrupted instruction. */
.macro interruption name, function, after
    .hidden \name, \after
    .globl \after
begin \name
    .cfi_def_cfa_offset RED_ZONE + 8
    .cfi_offset %rip, -RED_ZONE - 8
    call_with_registers \function, 0, after=\after
    decq (%rsp)
    push %rax
    mov is_in_transit@gottpoff(%rip), %rax
    movb $0, %fs:(%rax)
    pop %rax
    ret $RED_ZONE
end \name
.endm

interruption code_trap_entry, code_trap_reached, code_trap_return
interruption parking_entry, parking_reached, parked_return

.macro load_result
    mov callee_result@gottpoff(%rip), %rcx
    mov %fs:(%rcx), %rax
    mov %fs:8(%rcx), %rdx
    movq %fs:16(%rcx), %xmm0
    movq %fs:24(%rcx), %xmm1
.endm

.macro load_callee_saved
    mov 8 * 3(%rsi), %rbx
    .irp n, 12, 13, 14, 15
    mov 8 * \n(%rsi), %r\n
    .endr
.endm

/* This frame has the frame address of the old frame, so unwinders skip the old one. The caller's rbp and the activation
 * are at its stack pointer. */
    .hidden continuation_call
begin continuation_call
    .cfi_undefined %rip
    load_callee_saved
    mov 8 * 6(%rsi), %rcx
    mov FRAME_ADDRESS(%rdi), %rbp
    sub $16, %rbp
    mov STACK(%rdi), %rsp
    push %rdi
    push %rcx
    .cfi_def_cfa %rbp, 16
    .cfi_offset %rip, -8
    .cfi_escape 0x10, 6, 2, 0x77, 0 /* DW_CFA_expression rbp: DW_OP_breg7 0 */
    mov CODE(%rdi), %r11
    mov %rdx, %rdi
    .irp register, esi, edx, ecx, r8d, r9d
    xor %\register, %\register
    .endr
    call *%r11
hidden_label continuation_return
    mov (%rsp), %rcx
    .cfi_register %rbp, %rcx
    lea 8(%rbp), %rsp
    .cfi_def_cfa %rsp, 8
    mov %rcx, %rbp
    .cfi_restore %rbp
    ret
end continuation_call

    .hidden continuation_jump
begin continuation_jump
    .cfi_undefined %rip
    load_callee_saved
    mov 8 * 6(%rsi), %rbp
    mov STACK(%rdi), %rsp
    mov is_in_transit@gottpoff(%rip), %rax
    movb $0, %fs:(%rax)
    mov CODE(%rdi), %r11
    load_result
    jmp *%r11
end continuation_jump

begin graft_resume_result
    load_result
    ret
end graft_resume_result

hidden_label resume_code_end

    .section .note.GNU-stack, "", @progbits
