/* Decodes x86-64 instructions with Capstone.
 *
 * Capstone 4, which Debian 12 and Ubuntu ship, rejects much of AVX-512 and gives some of it the wrong length, yet
 * -march=native puts such instructions into ordinary functions. So no vector instruction is shown to Capstone as it is:
 * see decode_vector(). Anything else that Capstone doesn't know is reported as unknown. */
#include "binary/arch/arch.h"

#include <assert.h>
#include <capstone.h>
#include <string.h>

enum {
    INSTRUCTION_LIMIT = 15,
    CALL_LIMIT = 7, /* the longest call, without its prefixes */
    SYSTEM_CALL_SIZE = 2,
    PLT_JUMP_LIMIT = 10 /* how far into a PLT entry any linker puts its jump */
};

/* Returns null, or an instruction that lasts until the next call. The handle is opened on first use and kept. */
static const cs_insn *disassemble(const unsigned char *bytes, size_t size, uint64_t address) {
    static csh handle;
    static cs_insn *result;
    if (!result) {
        cs_err error = cs_open(CS_ARCH_X86, CS_MODE_64, &handle);
        assert(error == CS_ERR_OK);
        cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
        result = cs_malloc(handle);
    }
    return cs_disasm_iter(handle, &bytes, &size, &address, result) ? result : NULL;
}

static enum flow flow_of(const cs_insn *decoded) {
    switch (decoded->id) {
    case X86_INS_CALL:
        return FLOW_CALL;
    case X86_INS_JMP:
        return FLOW_JUMP;
    case X86_INS_RET:
        return FLOW_RETURN;
    case X86_INS_UD2:
        return FLOW_STOP;
    default:
        return memchr(decoded->detail->groups, X86_GRP_BRANCH_RELATIVE, decoded->detail->groups_count) ? FLOW_BRANCH
                                                                                                       : FLOW_NEXT;
    }
}

/* The address that a PC-relative operand names, given where the instruction ends; or 0. */
static uint64_t relative_operand(const cs_x86 *detail, uint64_t end) {
    for (const cs_x86_op *operand = detail->operands; operand < detail->operands + detail->op_count; operand++)
        if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP)
            return end + (uint64_t)operand->mem.disp;
    return 0;
}

/* Decodes the ModRM byte that starts `used` bytes into an instruction, with the address that it describes, by showing
 * Capstone a `mov` with the same operand. An immediate of `immediate_size` bytes ends the instruction. */
static bool decode_operand(struct instruction *instruction, const unsigned char *bytes, size_t size, size_t used,
                           size_t immediate_size) {
    unsigned char mov[INSTRUCTION_LIMIT] = {0x8b};
    size_t rest = size - used < sizeof mov - 1 ? size - used : sizeof mov - 1;
    memcpy(mov + 1, bytes + used, rest);
    const cs_insn *decoded = disassemble(mov, 1 + rest, 0);
    if (!decoded)
        return false;
    instruction->size = used + decoded->size - 1 + immediate_size;
    instruction->operand = relative_operand(&decoded->detail->x86, instruction->address + instruction->size);
    return instruction->size <= size;
}

/* The length of the VEX or EVEX prefix that begins with this byte, or 0 if it begins neither. */
static size_t vector_prefix_size(unsigned char first) {
    return first == 0xc5 ? 2 : first == 0xc4 ? 3 : first == 0x62 ? 4 : 0;
}

/* All instructions with a VEX or EVEX prefix, which starts at `at`, have one shape: the prefix names an opcode map, and
 * then come the opcode, a ModRM operand and perhaps one byte of immediate. None of them jumps. */
static bool decode_vector(struct instruction *instruction, const unsigned char *bytes, size_t size, size_t at) {
    static const unsigned char with_immediate[] = {0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6}; /* in map 1 */
    size_t used = at + vector_prefix_size(bytes[at]) + 1;
    if (used > size)
        return false;
    unsigned map = bytes[at] == 0xc5 ? 1 : bytes[at + 1] & (bytes[at] == 0xc4 ? 0x1f : 0x07);
    unsigned char opcode = bytes[used - 1];
    if (map == 1 && opcode == 0x77) { /* vzeroupper and vzeroall have no operand */
        instruction->size = used;
        return true;
    }
    bool is_known = map == 1 || map == 2 || map == 3 || map == 5 || map == 6;
    bool has_immediate = map == 3 || (map == 1 && memchr(with_immediate, opcode, sizeof with_immediate));
    return is_known && decode_operand(instruction, bytes, size, used, has_immediate);
}

bool arch_decode(struct instruction *instruction, const unsigned char *bytes, size_t size, uint64_t address) {
    static const unsigned char address_prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x67};
    *instruction = (struct instruction){.address = address};
    size_t at = 0;
    while (at < size && memchr(address_prefixes, bytes[at], sizeof address_prefixes))
        at++;
    if (at < size && vector_prefix_size(bytes[at]))
        return decode_vector(instruction, bytes, size, at);

    /* Capstone 4 leaves out the operands of ud0 and of ud1, with which clang's sanitizers trap. */
    if (size - at >= 2 && bytes[at] == 0x0f && (bytes[at + 1] == 0xb9 || bytes[at + 1] == 0xff)) {
        instruction->flow = FLOW_STOP;
        return decode_operand(instruction, bytes, size, at + 2, 0);
    }

    const cs_insn *decoded = disassemble(bytes, size, address);
    if (!decoded)
        return false;
    const cs_x86 *detail = &decoded->detail->x86;
    instruction->size = decoded->size;
    instruction->flow = flow_of(decoded);
    instruction->is_nop = decoded->id == X86_INS_NOP;
    instruction->operand = relative_operand(detail, address + decoded->size);
    bool has_target = instruction->flow != FLOW_NEXT && instruction->flow != FLOW_RETURN;
    if (has_target && detail->op_count == 1 && detail->operands[0].type == X86_OP_IMM)
        instruction->target = (uint64_t)detail->operands[0].imm;
    if ((decoded->id == X86_INS_MOV || decoded->id == X86_INS_MOVABS) && (detail->opcode[0] & 0xf8) == 0xb8)
        instruction->immediate_size = detail->operands[0].size;
    return true;
}

bool arch_may_follow_call(const struct target_memory *memory, uint64_t address) {
    unsigned char bytes[CALL_LIMIT];
    if (!target_read(memory, address - sizeof bytes, bytes, sizeof bytes))
        return false;
    struct instruction call;
    for (size_t size = 1; size <= sizeof bytes; size++)
        if (arch_decode(&call, bytes + sizeof bytes - size, size, address - size) && call.size == size &&
            call.flow == FLOW_CALL)
            return true;
    return false;
}

/* ---- Searches for fixed sequences, which are too frequent to decode for ---- */

bool arch_is_at_system_call(const struct target_memory *memory, uint64_t address) {
    unsigned char code[2][SYSTEM_CALL_SIZE];
    return target_read(memory, address - SYSTEM_CALL_SIZE, code, sizeof code) &&
           (memcmp(code[0], "\x0f\x05", SYSTEM_CALL_SIZE) == 0 || memcmp(code[1], "\x0f\x05", SYSTEM_CALL_SIZE) == 0);
}

/* A direct call ends with the distance from its end to the callee. */
bool arch_may_call(const unsigned char *bytes, size_t size, uint64_t address, uint64_t callee) {
    int32_t distance;
    for (size_t end = sizeof distance; end <= size; end++) {
        memcpy(&distance, bytes + end - sizeof distance, sizeof distance);
        if (address + end + (uint64_t)(int64_t)distance == callee)
            return true;
    }
    return false;
}

uint64_t arch_plt_slot(const struct target_memory *memory, uint64_t address) {
    unsigned char jump[6]; /* jmp *distance(%rip) */
    for (uint64_t at = address; at <= address + PLT_JUMP_LIMIT; at++) {
        if (!target_read(memory, at, jump, sizeof jump) || jump[0] != 0xff || jump[1] != 0x25)
            continue;
        int32_t distance;
        memcpy(&distance, jump + 2, sizeof distance);
        return at + sizeof jump + (uint64_t)(int64_t)distance;
    }
    return 0;
}
