/* Decodes as much of an instruction as it takes to follow a function's jumps and calls, and writes the few that the
 * bridge puts into a game. */
#pragma once

#include "base/list.h"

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
DEFINE_LIST(instruction_value_list, struct instruction);
DEFINE_LIST(instruction_list, struct instruction *);

/* False if `size` bytes don't hold a whole one. */
bool instruction_decode(struct instruction *instruction, const unsigned char *bytes, size_t size, uint64_t address);

enum {
    INSTRUCTION_CALL_LIMIT = 7,
    INSTRUCTION_SYSTEM_CALL_SIZE = 2,
    INSTRUCTION_LANDING_SIZE = 4,
    INSTRUCTION_ENTRY_ROOM_SIZE = 2,
    INSTRUCTION_SLOT_JUMP_SIZE = 6,
    INSTRUCTION_FAR_JUMP_SIZE = INSTRUCTION_SLOT_JUMP_SIZE + sizeof(uint64_t),
    INSTRUCTION_RETURN_SIZE = 1,
    INSTRUCTION_STUB_JUMP_LIMIT = 10 /* how far into a PLT entry any linker puts its jump */
};

/* Whether these bytes can end with a call. Code can't be decoded backwards, so other bytes may pass too. */
bool instruction_may_end_in_call(const unsigned char bytes[INSTRUCTION_CALL_LIMIT]);
bool instruction_is_system_call(const unsigned char bytes[INSTRUCTION_SYSTEM_CALL_SIZE]);

bool instruction_is_nop(const unsigned char *bytes, size_t size);

/* If these bytes load a whole address into a register, as the large code model does: where it is in them. Else 0. */
uint64_t instruction_find_address(const uint8_t *code, uint64_t size);

/* These three take null for bytes that could not be read. */
/* The size of the mark that -fcf-protection puts at a function's entry, or 0 if these bytes are none. */
unsigned instruction_landing_size(const unsigned char *bytes);
/* Whether these are the NOPs that -fpatchable-function-entry leaves at an entry. */
bool instruction_is_entry_room(const unsigned char *bytes);
/* If the bytes at `address` are a jump through a slot: the slot's address. Else 0. */
uint64_t instruction_jump_slot(const unsigned char *bytes, uint64_t address);

/* A jump that reaches anywhere, and changes no register. It ends with the slot that holds `target`. */
void instruction_write_far_jump(unsigned char bytes[INSTRUCTION_FAR_JUMP_SIZE], uint64_t target);
void instruction_write_return(unsigned char bytes[INSTRUCTION_RETURN_SIZE]);
