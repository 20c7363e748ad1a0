#include "binary/arch/instruction.h"
#include "support/test.h"

static struct instruction decode(const char *bytes, size_t size) {
    struct instruction instruction;
    assert_false(instruction_decode(&instruction, (const unsigned char *)bytes, size - 1, 0x1000));
    assert_true(instruction_decode(&instruction, (const unsigned char *)bytes, size, 0x1000));
    assert_int_equal(instruction.size, size);
    return instruction;
}

#define DECODE(bytes) decode(bytes, sizeof(bytes) - 1)

TEST(sizes_follow_prefixes_addresses_and_immediates) {
    DECODE("\xf3\x0f\x1e\xfa");                           /* endbr64 */
    DECODE("\x48\xc7\x84\x24\x00\x01\x00\x00\x01\0\0\0"); /* movq $1, 0x100(%rsp) */
    DECODE("\x66\xc7\x00\x01\x00");                       /* movw $1, (%rax) */
    DECODE("\x64\x48\x8b\x04\x25\x28\0\0\0");             /* mov %fs:0x28, %rax */
    DECODE("\xf6\x45\xf0\x01");                           /* testb $1, -16(%rbp) */
    DECODE("\xf7\xf9");                                   /* idiv %ecx */
    DECODE("\x66\x0f\x3a\x0b\xc0\x09");                   /* roundsd $9, %xmm0, %xmm0 */
    DECODE("\xc5\xf8\x77");                               /* vzeroupper */
    DECODE("\xc4\xe2\x79\x18\x00");                       /* vbroadcastss (%rax), %xmm0 */
    DECODE("\x62\xf1\xfe\x48\x6f\x47\x01");               /* vmovdqu64 64(%rdi), %zmm0 */
    DECODE("\x62\xf1\x7e\x08\x7b\xc7");                   /* vcvtusi2ss %edi, %xmm0, %xmm0 */
    assert_int_equal(DECODE("\x48\xb8\1\2\3\4\5\6\7\7").immediate_size, 8);
}

TEST(jumps_and_calls_have_targets) {
    assert_int_equal(DECODE("\xe8\x10\0\0\0").flow, FLOW_CALL);
    assert_int_equal(DECODE("\xe8\x10\0\0\0").target, 0x1015);
    assert_int_equal(DECODE("\xeb\xfe").target, 0x1000);
    assert_int_equal(DECODE("\x0f\x84\xf0\xff\xff\xff").flow, FLOW_BRANCH);
    assert_int_equal(DECODE("\xff\x25\x02\0\0\0").operand, 0x1008);
    assert_int_equal(DECODE("\x41\xff\xd3").target, 0);
    assert_int_equal(DECODE("\xc3").flow, FLOW_RETURN);
    assert_int_equal(DECODE("\x0f\x0b").flow, FLOW_STOP);
}

TEST(a_mov_that_holds_the_bytes_of_a_jump_is_none) {
    assert_int_equal(DECODE("\x48\x89\x7d\xe8").flow, FLOW_NEXT); /* mov %rdi, -24(%rbp) */
}
