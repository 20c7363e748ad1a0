/* A static inside a function has a guard variable, whose first byte is set once it is constructed. Meanwhile libstdc++
 * and libc++ mark the second byte, and whoever else gets there waits: after a crash in the constructor, forever.
 *
 * The guards are looked for in the code of the frames that are left, which also finds those of inlined functions. */
#include "features/crash/statics.h"

#include "base/memory.h"
#include "binary/elf/code.h"
#include "binary/pages.h"

struct search {
    struct program *program;
    struct pages memory;
    uint64_t *found;
    size_t count;
};

static void consider(struct search *search, uint64_t address) {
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
            consider(search, next->operand);
            consider(search, read_number(search, next->operand, sizeof(uint64_t)));
        }
        if (next->immediate_size)
            consider(search,
                     read_number(search, next->address + next->size - next->immediate_size, next->immediate_size));
    }
    code_deinit(&code);
}

void statics_find_unfinished(const struct scene *scene, const struct choice *choice, struct wire_verdict *verdict) {
    if (choice->action != WIRE_LEAVE_GUARD && choice->action != WIRE_RETURN && choice->action != WIRE_PARK)
        return;
    struct search search = {scene->program, {.target = game_memory(scene->game)}, verdict->unfinished_statics, 0};
    struct number_set seen = {0}; /* of sites, which a recursion repeats */
    for (size_t i = 0; i < scene->stack.count; i++) {
        const struct frame *frame = &scene->stack.frames[i];
        if (frame == choice->caller || frame->registers[WIRE_SP] == choice->guard_address)
            break;
        if (frame->image && !set_contains(&seen, frame->site) && !frame_is_in_libc(frame))
            search_function(&search, frame);
        set_add(&seen, frame->site);
        if (frame == choice->loop.frame)
            break;
    }
    set_clear(&seen);
    pages_deinit(&search.memory);
}
