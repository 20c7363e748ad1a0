/* Redirecting a function, on code in an array. */
#include "binary/arch/arch.h"
#include "support/test.h"

#include <string.h>

#define NOPS "\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90\x90"
#define ENDBR "\xf3\x0f\x1e\xfa"
#define TYPE_TAG "\xfe\xca\x05\xc1\1\2\3\4"

enum {
    ENTRY = 32,
    TARGET = 0x12345678
};

static unsigned char code[2 * ENTRY];

static bool read_code(void *user, uint64_t address, void *bytes, size_t size) {
    (void)user;
    return address + size <= sizeof code && memcpy(bytes, code + address, size);
}

static bool find_room(const char *before, const char *at_entry, struct entry_room *room) {
    memset(code, 0, sizeof code);
    memcpy(code + ENTRY - strlen(before), before, strlen(before) + 1);
    memcpy(code + ENTRY, at_entry, strlen(at_entry) + 1);
    return arch_find_entry_room(&(struct target_memory){NULL, read_code}, ENTRY, room);
}

static struct instruction decode_at(uint64_t address) {
    struct instruction instruction;
    assert_true(arch_decode(&instruction, code + address, sizeof code - address, address));
    return instruction;
}

/* Redirects the function, and follows its code from the entry as the processor would. */
static void expect_redirects(const char *before, const char *at_entry) {
    struct entry_room room;
    assert_true(find_room(before, at_entry, &room));
    assert_int_equal(room.body, ENTRY + strlen(at_entry));
    struct machine_code jumps[] = {arch_room_far_jump(&room, TARGET), arch_room_short_jump(&room)};
    for (size_t i = 0; i < 2; i++)
        memcpy(code + jumps[i].address, jumps[i].bytes, jumps[i].size);

    struct instruction next = decode_at(ENTRY);
    if (next.flow == FLOW_NEXT)
        next = decode_at(ENTRY + next.size);
    next = decode_at(next.target);
    assert_int_equal(next.flow, FLOW_JUMP);
    assert_int_equal(next.operand, room.slot);
    assert_memory_equal(code + room.slot, &(uint64_t){TARGET}, sizeof(uint64_t));
}

TEST(each_compiler_s_room_leads_to_the_target) {
    expect_redirects(NOPS, "\x90\x90");
    expect_redirects(NOPS, "\x66\x90");
    expect_redirects(NOPS, ENDBR "\x90\x90");
    expect_redirects(NOPS TYPE_TAG, ENDBR "\x66\x90");
}

TEST(half_a_room_is_none) {
    struct entry_room room;
    assert_false(find_room(NOPS, "\x55\x90", &room));
    assert_false(find_room("\xc3\x90\x90", "\x90\x90", &room));
}

TEST(a_call_in_the_room_does_not_run_into_a_type_tag) {
    struct entry_room room;
    assert_true(find_room(NOPS TYPE_TAG, "\x66\x90", &room));
    assert_int_equal(arch_room_call(&room, TARGET).size, 0);
}
