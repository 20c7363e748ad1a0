#include "binary/dwarf/expression.h"
#include "support/test.h"
#include "wire/registers_x86_64.h"

#include <dwarf.h>

static const uint64_t registers[WIRE_REGISTER_COUNT] = {[WIRE_SP] = 0x7000, [WIRE_PC] = 0x102c};
static const struct expression_context context = {
    .registers = registers, .known = 1 << WIRE_SP | 1 << WIRE_PC, .frame_base = 0x9000, .bias = 0x500000};

#define OP(name, operand) ((Dwarf_Op){.atom = DW_OP_##name, .number = (Dwarf_Word)(operand)})
#define expect_place(wanted_kind, wanted_number, ...)                                                                  \
    do {                                                                                                               \
        const Dwarf_Op operations[] = {__VA_ARGS__};                                                                   \
        struct place place = expression_evaluate(operations, sizeof operations / sizeof *operations, &context);        \
        assert_int_equal(place.kind, wanted_kind);                                                                     \
        assert_int_equal(place.number, wanted_number);                                                                 \
    } while (0)

TEST(a_variable_is_in_memory_in_a_register_or_only_a_value) {
    expect_place(PLACE_MEMORY, 0x8fe8, OP(fbreg, -24));
    expect_place(PLACE_MEMORY, 0x500040, OP(addr, 0x40));
    expect_place(PLACE_REGISTER, WIRE_RBX, OP(reg3, 0));
    expect_place(PLACE_VALUE, 2, OP(lit5, 0), OP(lit7, 0), OP(swap, 0), OP(minus, 0), OP(stack_value, 0));
}

TEST(the_frame_of_a_plt_entry_depends_on_how_far_it_has_got) {
    expect_place(PLACE_MEMORY, 0x7010, OP(breg7, 8), OP(breg16, 0), OP(lit15, 0), OP(and, 0), OP(lit11, 0), OP(ge, 0),
                 OP(lit3, 0), OP(shl, 0), OP(plus, 0));
}

TEST(what_is_missing_or_malformed_has_no_place) {
    expect_place(PLACE_UNKNOWN, 0, OP(breg3, 0));
    expect_place(PLACE_UNKNOWN, 0, OP(call_frame_cfa, 0));
    expect_place(PLACE_UNKNOWN, 0, OP(lit1, 0), OP(plus, 0));
    expect_place(PLACE_UNKNOWN, 0, OP(lit1, 0), OP(deref, 0));
    expect_place(PLACE_UNKNOWN, 0, OP(entry_value, 0), OP(stack_value, 0));
    assert_int_equal(expression_evaluate(NULL, 0, &context).kind, PLACE_UNKNOWN);
}
