/* The half of entries.h that is written in C: machine code that is generated at run time, and the registers of a
 * result. */
#include "resume/entries.h"
#include "wire/resume.h"

#include <stddef.h>
#include <string.h>

_Static_assert(offsetof(struct wire_resume_state, traps) == 56 && sizeof(struct wire_return_trap) == 24 &&
                   WIRE_RETURN_TRAP_COUNT == 512 && offsetof(struct wire_activation, frame_address) == 16,
               "entries_x86_64.S has these numbers too");

extern const char code_trap_entry[];

/* rax, rdx, xmm0 and xmm1, which entries_x86_64.S loads again. */
_Thread_local uint64_t callee_result[4];

void callee_result_save(const uint64_t *registers, double first, double second) {
    callee_result[0] = registers[WIRE_RAX];
    callee_result[1] = registers[WIRE_RDX];
    memcpy(&callee_result[2], &first, sizeof first);
    memcpy(&callee_result[3], &second, sizeof second);
}

/* The stub steps over the red zone and fakes a call. Its return address is one byte into the trapped instruction, since
 * unwinders look at the byte before a return address. */
uint32_t code_trap_encode(uint64_t address, uint64_t stub, uint8_t jump[WIRE_CODE_TRAP_SIZE],
                          uint8_t code[CODE_TRAP_STUB_SIZE]) {
    static const uint8_t instructions[] = {
        0x48, 0x8d, 0x64, 0x24, 0x80,    /* lea -128(%rsp), %rsp */
        0xff, 0x35, 6,    0,    0,    0, /* push words[0] */
        0xff, 0x25, 8,    0,    0,    0, /* jmp *words[1] */
    };
    uint64_t words[] = {address + 1, (uint64_t)code_trap_entry};
    memcpy(code, instructions, sizeof instructions);
    memcpy(code + sizeof instructions, words, sizeof words);
    int32_t distance = (int32_t)(stub - address - WIRE_CODE_TRAP_SIZE);
    jump[0] = 0xe9; /* jmp rel32 */
    memcpy(jump + 1, &distance, sizeof distance);
    return sizeof instructions + sizeof words;
}
