#include "binary/dwarf/expression.h"

#include "wire/wire.h"

#include <dwarf.h>

enum {
    DEPTH_LIMIT = 32
};

/* A failure is remembered rather than returned, so that each operation reads as the standard defines it. */
struct machine {
    const struct expression_context *context;
    uint64_t stack[DEPTH_LIMIT];
    size_t depth;
    bool failed;
};

static void push(struct machine *machine, uint64_t value) {
    if (machine->depth < DEPTH_LIMIT)
        machine->stack[machine->depth++] = value;
    else
        machine->failed = true;
}

static uint64_t peek(struct machine *machine, uint64_t below_top) {
    if (below_top < machine->depth)
        return machine->stack[machine->depth - 1 - below_top];
    machine->failed = true;
    return 0;
}

static uint64_t pop(struct machine *machine) {
    uint64_t value = peek(machine, 0);
    if (machine->depth)
        machine->depth--;
    return value;
}

static uint64_t required(struct machine *machine, uint64_t value) {
    machine->failed |= !value;
    return value;
}

static uint64_t read_register(struct machine *machine, uint64_t number) {
    if (number < WIRE_REGISTER_COUNT && machine->context->known >> number & 1)
        return machine->context->registers[number];
    machine->failed = true;
    return 0;
}

static uint64_t read_memory(struct machine *machine, uint64_t address, uint64_t size) {
    uint64_t value = 0;
    struct pages *memory = machine->context->memory;
    machine->failed |= !memory || size > sizeof value || !pages_read(memory, address, &value, size);
    return value;
}

static uint64_t indexed_address(struct machine *machine, const Dwarf_Op *operation) {
    Dwarf_Attribute entry;
    Dwarf_Addr address = 0;
    machine->failed |= dwarf_getlocation_attr(machine->context->attribute, operation, &entry) != 0 ||
                       dwarf_formaddr(&entry, &address) != 0;
    return address;
}

static uint64_t combine(struct machine *machine, uint8_t atom) {
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    switch (atom) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_shr:
        return right < 64 ? left >> right : 0;
    case DW_OP_shra:
        return (uint64_t)((int64_t)left >> (right < 64 ? right : 63));
    case DW_OP_eq:
        return left == right;
    case DW_OP_ne:
        return left != right;
    case DW_OP_lt:
        return (int64_t)left < (int64_t)right;
    case DW_OP_le:
        return (int64_t)left <= (int64_t)right;
    case DW_OP_gt:
        return (int64_t)left > (int64_t)right;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    default:
        machine->failed = true;
        return 0;
    }
}

/* The value that an operation pushes, having popped its operands. */
static uint64_t compute(struct machine *machine, const Dwarf_Op *operation) {
    const struct expression_context *context = machine->context;
    uint8_t atom = operation->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return atom - DW_OP_lit0;
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return operation->number;
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return read_register(machine, atom - DW_OP_breg0) + operation->number;
    switch (atom) {
    case DW_OP_bregx:
        return read_register(machine, operation->number) + operation->number2;
    case DW_OP_call_frame_cfa:
        return required(machine, context->cfa);
    case DW_OP_fbreg:
        return required(machine, context->frame_base) + operation->number;
    case DW_OP_addr:
        return context->bias + operation->number;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return context->bias + indexed_address(machine, operation);
    case DW_OP_plus_uconst:
        return pop(machine) + operation->number;
    case DW_OP_deref:
        return read_memory(machine, pop(machine), sizeof(uint64_t));
    case DW_OP_deref_size:
        return read_memory(machine, pop(machine), operation->number);
    case DW_OP_neg:
        return -pop(machine);
    case DW_OP_not:
        return ~pop(machine);
    case DW_OP_dup:
        return peek(machine, 0);
    case DW_OP_over:
        return peek(machine, 1);
    case DW_OP_pick:
        return peek(machine, operation->number);
    default:
        return combine(machine, atom);
    }
}

static void execute(struct machine *machine, const Dwarf_Op *operation) {
    if (operation->atom == DW_OP_drop) {
        pop(machine);
    } else if (operation->atom == DW_OP_swap) {
        uint64_t top = pop(machine);
        uint64_t second = pop(machine);
        push(machine, top);
        push(machine, second);
    } else if (operation->atom != DW_OP_nop) {
        push(machine, compute(machine, operation));
    }
}

struct place expression_evaluate(const Dwarf_Op *operations, size_t count, const struct expression_context *context) {
    if (count == 1 && operations->atom >= DW_OP_reg0 && operations->atom <= DW_OP_reg31)
        return (struct place){PLACE_REGISTER, operations->atom - DW_OP_reg0};
    if (count == 1 && operations->atom == DW_OP_regx)
        return (struct place){PLACE_REGISTER, operations->number};

    bool is_value = count && operations[count - 1].atom == DW_OP_stack_value;
    struct machine machine = {.context = context};
    for (size_t i = 0; i < count - is_value && !machine.failed; i++)
        execute(&machine, &operations[i]);
    uint64_t result = pop(&machine);
    if (machine.failed)
        return (struct place){PLACE_UNKNOWN, 0};
    return (struct place){is_value ? PLACE_VALUE : PLACE_MEMORY, result};
}
