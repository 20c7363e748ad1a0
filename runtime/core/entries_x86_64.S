/* The entry points through which the game comes to the safe point, and the wrappers of libc functions that must leave
 * no frame of their own. They are in assembly because they have to see, or to keep, their caller's registers. */

#include "system/registers_x86_64.inc"

#define PLACE_POLL 0 /* enum wire_stop */
#define PLACE_HOOK 1
#define PLACE_RETURN 2
#define PLACE_WAIT 4
#define HOOK_COUNT 16 /* WIRE_HOOK_COUNT, each of WIRE_HOOK_SIZE bytes */

    .text
    .hidden safe_point_hooks, safe_point_return_trap

    .p2align 5
begin graft_poll
    mov (%rsp), %rax
    mov %rax, safe_point_latest(%rip)
    mov safe_point_work(%rip), %eax
    test %eax, %eax
    jnz 1f
    ret
1:  call_with_registers safe_point_enter, PLACE_POLL, has_result=1
    ret
end graft_poll

    .hidden safe_point_call
begin safe_point_call
    call_with_registers safe_point_enter, PLACE_WAIT, has_result=1
    ret
end safe_point_call

/* Nothing calls this. The bridge gives a debugger its address for a breakpoint: see wire_hello.landing. */
    .hidden step_landing
begin step_landing
    ret
end step_landing

/* The bridge points the game's calls of a function such as SDL_PollEvent() here. */
    .p2align 4
begin safe_point_hooks
    .set hook, 0
    .rept HOOK_COUNT
    lea safe_point_hook_targets + 8 * hook(%rip), %r11
    jmp 1f
    .p2align 4
    .set hook, hook + 1
    .endr
1:  mov (%rsp), %r10
    mov %r10, safe_point_latest(%rip)
    cmpl $0, safe_point_work(%rip)
    jne 2f
    jmp *(%r11)
2:  call_with_registers safe_point_enter, PLACE_HOOK
    jmp *(%r11)
end safe_point_hooks

/* This label takes the place of a return address on the stack, so unwinders have to get past it. The word before it
 * holds the distance to the real return address, which the call frame information reads. The frame also gets a frame
 * address of its own, because C++ exceptions tell frames apart by that. */
    .quad safe_point_trapped_return - safe_point_return_trap
    .cfi_startproc
    .cfi_def_cfa %rsp, 8
    .cfi_escape 0x14, 7, 1 /* DW_CFA_val_offset rsp, -8 */
    /* DW_CFA_expression rip: DW_OP_breg16 0, DW_OP_breg16 -9, DW_OP_deref, DW_OP_plus */
    .cfi_escape 0x10, 16, 6, 0x80, 0, 0x80, 0x77, 0x06, 0x22
    nop
    .globl safe_point_return_trap
safe_point_return_trap:
    push safe_point_trapped_return(%rip)
    .cfi_endproc
    .cfi_startproc
    call_with_registers safe_point_enter, PLACE_RETURN
    ret
    .cfi_endproc

/* Defines a wrapper that calls `router` with its own arguments, and then jumps to the function that `router`
 * returns. */
.macro route name, router
begin \name
    .irp saved, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\saved
    .cfi_adjust_cfa_offset 8
    .endr
    call \router
    mov %rax, %r11
    .irp saved, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\saved
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
end \name
.endm

route dlopen, images_route_dlopen
route makecontext, coroutines_route_make
route swapcontext, coroutines_route_swap
route setcontext, coroutines_route_set

    .section .note.GNU-stack, "", @progbits
