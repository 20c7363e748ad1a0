/* The guard variables are looked for in the machine code of the frames that are dropped, which also finds those of
 * inlined functions. */
#include "features/crash/static_guards.h"

#include "base/memory.h"
#include "binary/elf/code.h"
#include "binary/pages.h"
#include "features/crash/libc.h"

struct search {
    struct program *program;
    struct pages memory;
    uint64_t *found;
    size_t count;
};

static void add_if_unfinished(struct search *search, uint64_t address) {
    struct image *image = program_image_at(search->program, address);
    const struct symbol *symbol = image ? image_symbol_at(image, address) : NULL;
    unsigned char state[2];
    if (!symbol || !string_starts_with(symbol->name, "_ZGV") || image_symbol_address(image, symbol) != address ||
        !pages_read(&search->memory, address, state, sizeof state) || state[0] || !state[1])
        return;
    for (size_t i = 0; i < search->count; i++)
        if (search->found[i] == address)
            return;
    if (search->count < WIRE_UNFINISHED_LIMIT)
        search->found[search->count++] = address;
}

static uint64_t read_number(struct search *search, uint64_t address, size_t size) {
    uint64_t number = 0;
    pages_read(&search->memory, address, &number, size);
    return number;
}

/* An address is an operand, a constant, or in the slot of the global offset table that an operand names. */
static void search_function(struct search *search, const struct frame *frame) {
    struct code code;
    code_init(&code, frame->image, frame->site);
    for (const struct instruction *next = code.instructions; next < code.instructions + code.count; next++) {
        if (next->operand) {
            add_if_unfinished(search, next->operand);
            add_if_unfinished(search, read_number(search, next->operand, sizeof(uint64_t)));
        }
        if (next->immediate_size)
            add_if_unfinished(
                search, read_number(search, next->address + next->size - next->immediate_size, next->immediate_size));
    }
    code_deinit(&code);
}

void static_guards_find_unfinished(const struct crash_context *crash, const struct crash_action *action,
                                   struct wire_verdict *verdict) {
    if (action->kind != WIRE_LEAVE_GUARD && action->kind != WIRE_RETURN && action->kind != WIRE_PARK)
        return;
    struct search search = {crash->program, {.target = game_memory(crash->game)}, verdict->unfinished_statics, 0};
    struct number_set seen = {0}; /* of sites, which a recursion repeats */
    for (size_t i = 0; i < crash->stack.count; i++) {
        const struct frame *frame = &crash->stack.frames[i];
        if (frame == action->caller || frame->registers[WIRE_SP] == action->guard_address)
            break;
        if (frame->image && !set_contains(&seen, frame->site) && !frame_is_in_libc(frame))
            search_function(&search, frame);
        set_add(&seen, frame->site);
        if (frame == action->loop.frame)
            break;
    }
    set_clear(&seen);
    pages_deinit(&search.memory);
}
