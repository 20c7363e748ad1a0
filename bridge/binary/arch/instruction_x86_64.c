/* An instruction is: prefixes, an opcode from one of several maps, perhaps a ModRM byte with the address that it
 * describes, and perhaps an immediate. The opcode says which of the last two follow. */
#include "binary/arch/instruction.h"

#include <string.h>

/* For each opcode, 16 to a row. In capitals, a ModRM byte comes first.
 *   . M  no immediate      b B  1 byte      w  2 bytes      e  3 bytes      d  4 bytes
 *   z Z  2 or 4 bytes, by operand size      v  the same, or 8               o  an address
 *   T U  1 byte, or as for z, but only in TEST */
static const char one_byte_map[] = "MMMMbz..MMMMbz.."
                                   "MMMMbz..MMMMbz.."
                                   "MMMMbz..MMMMbz.."
                                   "MMMMbz..MMMMbz.."
                                   "................"
                                   "................"
                                   "...M....zZbB...."
                                   "bbbbbbbbbbbbbbbb"
                                   "BZ.BMMMMMMMMMMMM"
                                   "................"
                                   "oooo....bz......"
                                   "bbbbbbbbvvvvvvvv"
                                   "BBw...BZe.w..b.."
                                   "MMMM....MMMMMMMM"
                                   "bbbbbbbbdd.b...."
                                   "......TU......MM";
static const char two_byte_map[] = "MMMM.........M.B"
                                   "MMMMMMMMMMMMMMMM"
                                   "MMMM....MMMMMMMM"
                                   "................"
                                   "MMMMMMMMMMMMMMMM"
                                   "MMMMMMMMMMMMMMMM"
                                   "MMMMMMMMMMMMMMMM"
                                   "BBBBMMM.MMMMMMMM"
                                   "dddddddddddddddd"
                                   "MMMMMMMMMMMMMMMM"
                                   "...MBM.....MBMMM"
                                   "MMMMMMMMMMBMMMMM"
                                   "MMBMBBBM........"
                                   "MMMMMMMMMMMMMMMM"
                                   "MMMMMMMMMMMMMMMM"
                                   "MMMMMMMMMMMMMMMM";

enum opcode_map {
    MAP_ONE_BYTE,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A
};

struct decoder {
    const unsigned char *bytes;
    size_t size;
    size_t used; /* passes `size` if the instruction is cut off */
    bool narrow, wide, short_address;
    unsigned map, opcode;
    unsigned extension; /* the ModRM byte's middle field */
    bool is_relative;
    int64_t displacement;
};

static unsigned take(struct decoder *decoder) {
    size_t at = decoder->used++;
    return at < decoder->size ? decoder->bytes[at] : 0;
}

static int64_t take_signed(struct decoder *decoder, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)take(decoder) << 8 * i;
    uint64_t sign = size ? (uint64_t)1 << (8 * size - 1) : 0;
    return (int64_t)((value ^ sign) - sign);
}

/* Returns the first byte after them. */
static unsigned take_prefixes(struct decoder *decoder) {
    static const unsigned char legacy[] = {0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65, 0x66, 0x67, 0xF0, 0xF2, 0xF3};
    for (;;) {
        unsigned byte = take(decoder);
        bool is_rex = byte >> 4 == 4;
        if (!is_rex && !memchr(legacy, (int)byte, sizeof legacy))
            return byte;
        decoder->narrow |= byte == 0x66;
        decoder->short_address |= byte == 0x67;
        decoder->wide = is_rex && byte & 8;
    }
}

static void take_opcode(struct decoder *decoder) {
    unsigned byte = take_prefixes(decoder);
    if (byte == 0x0F) {
        byte = take(decoder);
        decoder->map = byte == 0x38 ? MAP_0F38 : byte == 0x3A ? MAP_0F3A : MAP_0F;
        decoder->opcode = decoder->map == MAP_0F ? byte : take(decoder);
    } else if (byte == 0xC5 || byte == 0xC4 || byte == 0x62) { /* VEX of two and three bytes, and EVEX */
        unsigned first = take(decoder);
        decoder->map = byte == 0xC5 ? MAP_0F : first & 7;
        decoder->used += byte == 0x62 ? 2 : byte == 0xC4;
        decoder->opcode = take(decoder);
    } else {
        decoder->opcode = byte;
    }
}

static void take_address(struct decoder *decoder) {
    unsigned byte = take(decoder);
    unsigned mode = byte >> 6;
    unsigned base = byte & 7;
    decoder->extension = byte >> 3 & 7;
    decoder->is_relative = mode == 0 && base == 5;
    if (mode != 3 && base == 4)
        base = take(decoder) & 7;
    decoder->displacement = take_signed(decoder, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

static char shape_of(const struct decoder *decoder) {
    if (decoder->map == MAP_ONE_BYTE)
        return one_byte_map[decoder->opcode];
    if (decoder->map == MAP_0F)
        return two_byte_map[decoder->opcode];
    return decoder->map == MAP_0F3A ? 'B' : 'M';
}

static size_t immediate_size(const struct decoder *decoder, char shape) {
    size_t word = decoder->narrow && !decoder->wide ? 2 : 4;
    switch (shape) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
        return 4;
    case 'z':
    case 'Z':
        return word;
    case 'v':
        return decoder->wide ? 8 : word;
    case 'o':
        return decoder->short_address ? 4 : 8;
    case 'T':
        return decoder->extension < 2;
    case 'U':
        return decoder->extension < 2 ? word : 0;
    default:
        return 0;
    }
}

static enum flow flow_of(const struct decoder *decoder) {
    unsigned opcode = decoder->opcode;
    if (decoder->map == MAP_0F && opcode >> 4 == 8)
        return FLOW_BRANCH;
    if (decoder->map != MAP_ONE_BYTE)
        return decoder->map == MAP_0F && (opcode == 0x0B || opcode == 0xB9) ? FLOW_STOP : FLOW_NEXT;
    if (opcode >> 4 == 7 || (opcode >= 0xE0 && opcode <= 0xE3))
        return FLOW_BRANCH;
    if (opcode == 0xE8 || (opcode == 0xFF && decoder->extension == 2))
        return FLOW_CALL;
    if (opcode == 0xE9 || opcode == 0xEB || (opcode == 0xFF && decoder->extension == 4))
        return FLOW_JUMP;
    return opcode == 0xC2 || opcode == 0xC3 ? FLOW_RETURN : FLOW_NEXT;
}

bool instruction_decode(struct instruction *instruction, const unsigned char *bytes, size_t size, uint64_t address) {
    struct decoder decoder = {.bytes = bytes, .size = size};
    take_opcode(&decoder);
    char shape = shape_of(&decoder);
    if (shape >= 'A' && shape <= 'Z')
        take_address(&decoder);
    size_t immediate = immediate_size(&decoder, shape);
    int64_t value = take_signed(&decoder, immediate);

    uint64_t end = address + decoder.used;
    enum flow flow = flow_of(&decoder);
    bool is_direct = immediate && (flow == FLOW_CALL || flow == FLOW_BRANCH || flow == FLOW_JUMP);
    *instruction = (struct instruction){.address = address,
                                        .size = decoder.used,
                                        .flow = flow,
                                        .target = is_direct ? end + (uint64_t)value : 0,
                                        .operand = decoder.is_relative ? end + (uint64_t)decoder.displacement : 0,
                                        .immediate_size = shape == 'v' ? immediate : 0};
    return decoder.used <= size;
}

/* E8 with a displacement, or FF /2 with any operand. */
bool instruction_may_end_in_call(const unsigned char bytes[INSTRUCTION_CALL_LIMIT]) {
    for (size_t i = 0; i + 1 < INSTRUCTION_CALL_LIMIT; i++)
        if (bytes[i] == 0xFF && (bytes[i + 1] >> 3 & 7) == 2)
            return true;
    return bytes[INSTRUCTION_CALL_LIMIT - 5] == 0xE8;
}

bool instruction_is_system_call(const unsigned char bytes[INSTRUCTION_SYSTEM_CALL_SIZE]) {
    return bytes[0] == 0x0F && bytes[1] == 0x05;
}

/* movabs: REX.W, then B8 plus the register. */
uint64_t instruction_find_address(const uint8_t *code, uint64_t size) {
    return size >= 2 + sizeof(uint64_t) && (code[0] & 0xfe) == 0x48 && (code[1] & 0xf8) == 0xb8 ? 2 : 0;
}

/* endbr64 */
unsigned instruction_landing_size(const unsigned char *bytes) {
    return bytes && memcmp(bytes, "\xf3\x0f\x1e\xfa", INSTRUCTION_LANDING_SIZE) == 0 ? INSTRUCTION_LANDING_SIZE : 0;
}

/* gcc writes two NOPs, and clang one with a prefix. */
bool instruction_is_entry_room(const unsigned char *bytes) {
    return bytes && (bytes[0] == 0x90 || bytes[0] == 0x66) && bytes[1] == 0x90;
}

/* jmp *distance(%rip) */
uint64_t instruction_jump_slot(const unsigned char *bytes, uint64_t address) {
    if (!bytes || bytes[0] != 0xff || bytes[1] != 0x25)
        return 0;
    int32_t distance;
    memcpy(&distance, bytes + 2, sizeof distance);
    return address + INSTRUCTION_SLOT_JUMP_SIZE + (uint64_t)(int64_t)distance;
}

void instruction_write_far_jump(unsigned char bytes[INSTRUCTION_FAR_JUMP_SIZE], uint64_t target) {
    static const unsigned char jump[INSTRUCTION_SLOT_JUMP_SIZE] = {0xff, 0x25}; /* jmp *0(%rip) */
    memcpy(bytes, jump, sizeof jump);
    memcpy(bytes + sizeof jump, &target, sizeof target);
}

void instruction_write_return(unsigned char bytes[INSTRUCTION_RETURN_SIZE]) {
    bytes[0] = 0xc3;
}

bool instruction_is_nop(const unsigned char *bytes, size_t size) {
    size_t at = 0;
    while (at + 1 < size && (bytes[at] == 0x66 || bytes[at] == 0x2e))
        at++;
    return bytes[at] == 0x90 || (at + 1 < size && bytes[at] == 0x0f && bytes[at + 1] == 0x1f);
}
