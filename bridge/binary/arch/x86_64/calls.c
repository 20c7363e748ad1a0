/* Calls, jumps and returns on x86-64: what a call leaves on the stack, and the few instructions that the bridge writes.
 */
#include "binary/arch/arch.h"

#include "wire/wire.h"

#include <string.h>

enum {
    LOAD_OPCODE_SIZE = 2, /* `movabs $address, %reg` has this many bytes before the address */
    NEAR_JUMP_SIZE = 5
};

/* A call pushes its return address. */
bool arch_frame_at_entry(const struct target_memory *memory, const uint64_t *registers, struct call_frame *frame) {
    *frame = (struct call_frame){.cfa = registers[WIRE_SP] + sizeof(uint64_t), .return_slot = registers[WIRE_SP]};
    return target_read(memory, frame->return_slot, &frame->return_address, sizeof frame->return_address);
}

uint64_t arch_return_slot(uint64_t stack_pointer) {
    return stack_pointer - sizeof(uint64_t);
}

struct machine_code arch_far_jump(uint64_t address, uint64_t target) {
    struct machine_code code = {address, 6 + sizeof target, {0xff, 0x25}}; /* jmp *0(%rip) */
    memcpy(code.bytes + code.size - sizeof target, &target, sizeof target);
    return code;
}

/* A short jump has only one byte of distance. */
bool arch_can_retarget(const struct instruction *instruction) {
    return instruction->size >= NEAR_JUMP_SIZE;
}

struct machine_code arch_retarget(uint64_t end, uint64_t target) {
    int32_t distance = (int32_t)(target - end);
    struct machine_code code = {.address = end - sizeof distance, .size = sizeof distance};
    memcpy(code.bytes, &distance, sizeof distance);
    return code;
}

void arch_replace_load_with_jump(unsigned char *field, int64_t distance) {
    unsigned char *jump = field - LOAD_OPCODE_SIZE;
    jump[0] = 0xe9;
    memcpy(jump + 1, &(int32_t){(int32_t)distance - NEAR_JUMP_SIZE}, sizeof(int32_t));
}

void arch_replace_load_with_return(unsigned char *field) {
    static const unsigned char leave_and_return[] = {0xc9, 0xc3};
    memcpy(field - LOAD_OPCODE_SIZE, leave_and_return, sizeof leave_and_return);
}
