/* Decodes as much of an instruction as it takes to follow a function's jumps and calls. */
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
    uint64_t operand;      /* the address that an operand relative to the instruction names; otherwise 0 */
    size_t immediate_size; /* of the constant that ends a load of one into a register; otherwise 0 */
};

/* False if `size` bytes don't hold a whole one. */
bool instruction_decode(struct instruction *instruction, const unsigned char *bytes, size_t size, uint64_t address);

enum {
    INSTRUCTION_CALL_LIMIT = 7,
    INSTRUCTION_SYSTEM_CALL_SIZE = 2
};

/* Whether these bytes can end with a call. Code can't be decoded backwards, so other bytes may pass too. */
bool instruction_may_end_in_call(const unsigned char bytes[INSTRUCTION_CALL_LIMIT]);
bool instruction_is_system_call(const unsigned char bytes[INSTRUCTION_SYSTEM_CALL_SIZE]);

/* If these bytes load a whole address into a register, as the large code model does: where it is in them. Else 0. */
uint64_t instruction_find_address(const uint8_t *code, uint64_t size);
