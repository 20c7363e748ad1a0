/* Decodes as much of an x86-64 instruction as it takes to follow a function's jumps and calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, /* to the target, or on */
    FLOW_JUMP,
    FLOW_RETURN,
    FLOW_STOP /* a trap */
};

struct instruction {
    uint64_t address;
    size_t size;
    enum flow flow;
    uint64_t target;       /* of a direct call, branch or jump; otherwise 0 */
    uint64_t operand;      /* the address that an operand relative to %rip names; otherwise 0 */
    size_t immediate_size; /* of the constant that ends a `mov $constant, %register`; otherwise 0 */
};

/* False if `size` bytes don't hold a whole one. */
bool instruction_decode(struct instruction *instruction, const unsigned char *bytes, size_t size, uint64_t address);
