#include "binary/arch/arch.h"
#include "support/test.h"

static struct instruction decode(const char *bytes, size_t size) {
    struct instruction instruction;
    assert_false(arch_decode(&instruction, (const unsigned char *)bytes, size - 1, 0x1000));
    assert_true(arch_decode(&instruction, (const unsigned char *)bytes, size, 0x1000));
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

TEST(every_kind_of_branch_has_a_target) {
    assert_int_equal(DECODE("\xe2\x10").target, 0x1012);           /* loop */
    assert_int_equal(DECODE("\xe3\x10").flow, FLOW_BRANCH);        /* jrcxz */
    assert_int_equal(DECODE("\xf2\xe9\x10\0\0\0").target, 0x1016); /* bnd jmp */
    assert_int_equal(DECODE("\x3e\xff\xe0").flow, FLOW_JUMP);      /* notrack jmp *%rax */
    assert_int_equal(DECODE("\xf3\xc3").flow, FLOW_RETURN);        /* rep ret */
    assert_int_equal(DECODE("\xc2\x08\0").target, 0);              /* ret $8 */
}

TEST(what_capstone_4_gets_wrong_has_the_right_size) {
    DECODE("\xc5\xfb\x93\xc0");             /* kmovd %k0, %eax */
    DECODE("\x62\xf3\x7d\x20\x3f\x07\x00"); /* vpcmpeqb (%rdi), %ymm16, %k0 */
    DECODE("\x62\xf1\x7c\x18\x58\xc1");     /* vaddps {rn-sae}, %zmm1, %zmm0, %zmm0 */
    DECODE("\x62\xf5\x7e\x08\x58\xc1");     /* vaddsh %xmm1, %xmm0, %xmm0 */
    assert_int_equal(DECODE("\x62\xf3\x7d\x48\x25\x05\x10\0\0\0\xff").operand, 0x101b); /* vpternlogd 16(%rip) */
    assert_int_equal(DECODE("\x67\x0f\xb9\x40\x16").flow, FLOW_STOP);                   /* ud1 22(%eax), %eax */
}

TEST(only_a_nop_is_one) {
    assert_true(DECODE("\x66\x90").is_nop);
    assert_true(DECODE("\x66\x2e\x0f\x1f\x84\0\0\0\0\0").is_nop);
    assert_false(DECODE("\xf3\x0f\x1e\xfa").is_nop); /* endbr64 */
    assert_false(DECODE("\x41\x90").is_nop);         /* xchg %eax, %r8d */
}

TEST(an_unknown_instruction_is_not_guessed_at) {
    struct instruction instruction;
    assert_false(arch_decode(&instruction, (const unsigned char *)"\x06\x90\x90\x90", 4, 0x1000));
    /* An opcode map of APX, whose immediates vary in size. */
    assert_false(arch_decode(&instruction, (const unsigned char *)"\x62\xf4\x7c\x18\x81\xc0\1\0\0\0", 10, 0x1000));
}
