/* The constants and inline functions of machine.h, for x86-64. */
#pragma once

#include <stdint.h>

enum {
    MACHINE_PAGE_SIZE = 4096,
    MACHINE_ADDRESS_BITS = 47,     /* of an address in user space */
    MACHINE_LONG_DOUBLE_BYTES = 10 /* the rest of a long double is padding */
};

/* Where a call keeps its return address, given the stack pointer that its caller will have after the return. */
static inline uint64_t *return_slot_below(uint64_t stack_pointer) {
    return (uint64_t *)stack_pointer - 1;
}

/* Touches the stack some way ahead. A nearly full stack then overflows here, where the crash can be recovered from, and
 * not inside the code that follows. */
static inline void probe_stack(void) {
    __asm__ volatile("cmpb $0, -1024(%%rsp)" ::: "cc", "memory");
}
