/* -fpatchable-function-entry=16,14 leaves 14 NOPs before a function and two at its entry. To redirect it, they become:
 *
 *     entry - 14   the target, 8 bytes
 *     entry - 6    jmp *-14(%rip)
 *     entry        jmp entry - 6
 *
 * With -fcf-protection an endbr64 stands at the entry, and the short jump follows it. clang's -fsanitize=undefined
 * puts eight bytes that describe the function's type just before the entry, and the 14 NOPs before those. */
#include "binary/arch/arch.h"

#include <string.h>

enum {
    FAR_JUMP_SIZE = 6,
    ROOM_SIZE = sizeof(uint64_t) + FAR_JUMP_SIZE,
    SHORT_JUMP_SIZE = 2,
    ENDBR_SIZE = 4,
    TYPE_TAG_SIZE = 8,
    NOP = 0x90
};

static bool has_bytes(const struct target_memory *file, uint64_t address, const char *expected) {
    char bytes[ROOM_SIZE];
    return target_read(file, address, bytes, strlen(expected)) && memcmp(bytes, expected, strlen(expected)) == 0;
}

static uint64_t skip_endbr(const struct target_memory *file, uint64_t entry) {
    return entry + (has_bytes(file, entry, "\xf3\x0f\x1e\xfa") ? ENDBR_SIZE : 0);
}

bool arch_find_entry_room(const struct target_memory *file, uint64_t entry, struct entry_room *room) {
    uint64_t end = entry - (has_bytes(file, entry - TYPE_TAG_SIZE, "\xfe\xca\x05\xc1") ? TYPE_TAG_SIZE : 0);
    unsigned char before[ROOM_SIZE], nops[SHORT_JUMP_SIZE];
    if (!target_read(file, end - ROOM_SIZE, before, sizeof before))
        return false;
    for (size_t i = 0; i < sizeof before; i++)
        if (before[i] != NOP)
            return false;
    uint64_t short_jump = skip_endbr(file, entry);
    /* gcc writes two NOPs at the entry, and clang one with a prefix. */
    if (!target_read(file, short_jump, nops, sizeof nops) || (nops[0] != NOP && nops[0] != 0x66) || nops[1] != NOP)
        return false;
    *room = (struct entry_room){.entry = entry,
                                .start = end - ROOM_SIZE,
                                .end = end,
                                .slot = end - ROOM_SIZE,
                                .far_jump = end - FAR_JUMP_SIZE,
                                .body = short_jump + SHORT_JUMP_SIZE};
    return true;
}

/* The target, and then `jmp *-14(%rip)` or `call *-14(%rip)`, which differ in their ModRM byte. */
static struct machine_code fill_room(const struct entry_room *room, uint64_t target, unsigned char modrm) {
    struct machine_code code = {room->start, ROOM_SIZE, {[sizeof target] = 0xff, modrm, 0xf2, 0xff, 0xff, 0xff}};
    memcpy(code.bytes, &target, sizeof target);
    return code;
}

struct machine_code arch_room_far_jump(const struct entry_room *room, uint64_t target) {
    return fill_room(room, target, 0x25);
}

struct machine_code arch_room_call(const struct entry_room *room, uint64_t callee) {
    return room->end == room->entry ? fill_room(room, callee, 0x15) : (struct machine_code){0};
}

struct machine_code arch_room_short_jump(const struct entry_room *room) {
    unsigned char distance = (unsigned char)(room->far_jump - room->body);
    return (struct machine_code){room->body - SHORT_JUMP_SIZE, SHORT_JUMP_SIZE, {0xeb, distance}};
}

/* A thread between gcc's two NOPs would run the jump's second byte. Without an endbr64 that is F8, a harmless clc. */
bool arch_room_is_in_use(const struct entry_room *room, uint64_t address) {
    return address == room->body - 1 && room->body - SHORT_JUMP_SIZE != room->entry;
}

struct machine_code arch_return_at_once(const struct target_memory *file, uint64_t entry) {
    return (struct machine_code){skip_endbr(file, entry), 1, {0xc3}};
}
