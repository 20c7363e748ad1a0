#include "binary/elf/code.h"

#include "base/memory.h"
#include "binary/elf/symbols.h"

#include <stdlib.h>

DEFINE_LIST(instruction_value_list, struct instruction);
DEFINE_LIST(instruction_list, struct instruction *);

/* Compilers put no data among the instructions, so they can be read one after the other. */
void code_init(struct code *code, struct image *image, uint64_t address) {
    *code = (struct code){0};
    const struct symbol *symbol = image ? image_symbol_at(image, address) : NULL;
    if (!symbol || symbol->type != STT_FUNC)
        return;
    code->start = symbol->address + image->bias;
    code->end = code->start + symbol->size;
    const unsigned char *bytes = image_bytes(image, code->start, symbol->size);
    struct instruction_value_list decoded = {0};
    size_t at = 0;
    for (struct instruction next; bytes && arch_decode(&next, bytes + at, symbol->size - at, code->start + at);
         at += next.size)
        list_push(&decoded, next);
    code->instructions = decoded.items;
    code->count = at == symbol->size ? decoded.count : 0;
}

void code_deinit(struct code *code) {
    free(code->instructions);
    *code = (struct code){0};
}

bool code_can_return(const struct code *code) {
    for (size_t i = 0; i < code->count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        bool leaves = instruction->target < code->start || instruction->target >= code->end;
        if (instruction->flow == FLOW_RETURN || (instruction->flow == FLOW_JUMP && leaves))
            return true;
    }
    return false;
}

static int compare_with_instruction(const void *address, const void *item) {
    const struct instruction *instruction = item;
    uint64_t wanted = *(const uint64_t *)address;
    return wanted < instruction->address ? -1 : wanted >= instruction->address + instruction->size;
}

static struct instruction *instruction_at(const struct code *code, uint64_t address) {
    if (!code->count)
        return NULL;
    return bsearch(&address, code->instructions, code->count, sizeof *code->instructions, compare_with_instruction);
}

/* A walk along a function's control flow. */
struct search {
    const struct code *code;
    bool *reached;
    struct instruction_list waiting;
};

static void reach(struct search *search, uint64_t address) {
    struct instruction *instruction = instruction_at(search->code, address);
    if (instruction && !search->reached[instruction - search->code->instructions]) {
        search->reached[instruction - search->code->instructions] = true;
        list_push(&search->waiting, instruction);
    }
}

bool code_loops_at(const struct code *code, uint64_t site) {
    const struct instruction *first = instruction_at(code, site);
    if (!first)
        return false;
    struct search search = {.code = code, .reached = memory_alloc(code->count * sizeof(bool))};
    reach(&search, first->address + first->size);
    bool loops = false;
    for (size_t i = 0; i < search.waiting.count && !loops; i++) {
        const struct instruction *next = search.waiting.items[i];
        bool is_switch = next->flow == FLOW_JUMP && !next->target && !next->operand; /* which may lead anywhere */
        loops = next == first || is_switch;
        if (next->flow == FLOW_BRANCH || next->flow == FLOW_JUMP)
            reach(&search, next->target);
        if (next->flow == FLOW_NEXT || next->flow == FLOW_CALL || next->flow == FLOW_BRANCH)
            reach(&search, next->address + next->size);
    }
    list_clear(&search.waiting);
    free(search.reached);
    return loops;
}
