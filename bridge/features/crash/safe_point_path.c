#include "features/crash/safe_point_path.h"

#include "binary/elf/code.h"
#include "binary/elf/slots.h"
#include "binary/pages.h"
#include "features/crash/libc.h"

struct walk {
    const struct crash_context *crash;
    struct pages memory;
    uint64_t latest;            /* the function that called the safe point last; 0 if none has */
    struct number_set seen;     /* addresses */
    struct number_list waiting; /* seen, but not read yet */
    bool only_calls;            /* the addresses that a function takes don't count */
    bool calls_pointer;         /* a call was met whose target the code doesn't tell */
    bool arrived;
};

/* One number for all copies of the function that covers an address; 0 if there is none. */
static uint64_t function_key(struct program *program, uint64_t address) {
    const struct definition *definition = program_function_at(program, address);
    if (definition && definition->identity)
        return definition->identity->address;
    struct image *image = program_image_at(program, address);
    const struct symbol *symbol = image ? image_symbol_at(image, address) : NULL;
    return symbol ? symbol->address + image->bias : 0;
}

void safe_point_path_add(struct number_set *safe_point_path, struct program *program, uint64_t address) {
    uint64_t key = function_key(program, address);
    if (key)
        set_add(safe_point_path, key);
}

void safe_point_path_add_stack(struct number_set *safe_point_path, struct program *program, const struct stack *stack) {
    for (size_t i = 0; i < stack->count; i++) {
        struct image *image = stack->frames[i].image;
        if (image && image->dwarf && !image->is_runtime)
            safe_point_path_add(safe_point_path, program, stack->frames[i].site);
    }
}

static void visit(struct walk *walk, uint64_t address) {
    if (!address || set_contains(&walk->seen, address))
        return;
    set_add(&walk->seen, address);
    list_push(&walk->waiting, address);
}

/* Follows an imported name. The loader may not have bound it yet, so its GOT entry can't be trusted. */
static void visit_name(struct walk *walk, struct image *image, const char *name) {
    struct resolution found;
    if (!name || !program_resolve(walk->crash->program, image, name, &found) || !found.image)
        return;
    const struct symbol *symbol = image_global(found.image, name); /* `found` may be this very stub */
    visit(walk, symbol ? symbol->address + found.image->bias : found.address);
}

/* A call through a word of memory: a slot of the global offset table, or a variable. */
static void visit_slot(struct walk *walk, uint64_t slot) {
    uint64_t target = 0;
    pages_read(&walk->memory, slot, &target, sizeof target);
    visit(walk, target);
}

static void read_instruction(struct walk *walk, const struct code *code, const struct instruction *next) {
    if (next->target < code->start || next->target >= code->end)
        visit(walk, next->target);
    walk->calls_pointer |= next->flow == FLOW_CALL && !next->target && !next->operand;
    if (walk->only_calls && next->flow == FLOW_NEXT)
        return;
    if (next->flow == FLOW_NEXT)
        visit(walk, next->operand);
    else if (next->operand)
        visit_slot(walk, next->operand);
    /* The constant is read from memory and not from the file, since the loader may have relocated it. */
    uint64_t constant = 0;
    if (next->immediate_size >= sizeof(uint32_t))
        pages_read(&walk->memory, next->address + next->size - next->immediate_size, &constant, next->immediate_size);
    visit(walk, constant);
}

static void read_function(struct walk *walk, struct image *image, uint64_t address) {
    struct code code;
    code_init(&code, image, address);
    for (size_t i = 0; i < code.count; i++)
        read_instruction(walk, &code, &code.instructions[i]);
    code_deinit(&code);
}

static bool is_safe_point(const struct walk *walk, struct image *runtime, uint64_t address) {
    const struct symbol *poll = image_global(runtime, "graft_poll");
    return (poll && address == poll->address + runtime->bias) ||
           address - game_hello(walk->crash->game)->hooks < (uint64_t)WIRE_HOOK_COUNT * WIRE_HOOK_SIZE;
}

static void read_address(struct walk *walk, uint64_t address) {
    struct program *program = walk->crash->program;
    struct image *image = program_image_at(program, address);
    if (image && image->is_runtime)
        walk->arrived = is_safe_point(walk, image, address);
    if (!image || image->is_runtime)
        return;
    const struct symbol *symbol = image_symbol_at(image, address);
    visit_name(walk, image, image_stub_target(image, address));
    if (!symbol || symbol->type != STT_FUNC)
        return;

    uint64_t key = function_key(program, address);
    const struct definition *definition = program_function_at(program, address);
    walk->arrived = key == walk->latest || set_contains(walk->crash->safe_point_path, key) ||
                    (definition && definition->identity && definition->identity->hook);
    if (definition && definition->identity && definition->identity->current != definition)
        visit(walk, definition->identity->current->address);
    else if (program_unit_at(program, address))
        read_function(walk, image, address);
}

static bool loops_at(struct image *image, uint64_t site) {
    struct code code;
    code_init(&code, image, site);
    bool loops = code_loops_at(&code, site);
    code_deinit(&code);
    return loops;
}

/* The usual case: a loop further out calls the safe point itself, so no callee is needed for that. */
static bool is_reached_from_outside(const struct crash_context *crash, uint64_t site, size_t caller) {
    struct image *image = program_image_at(crash->program, site);
    const struct symbol *symbol = image ? image_symbol_at(image, site) : NULL;
    for (size_t i = caller; symbol && i < crash->stack.count; i++)
        if (crash->stack.frames[i].site - image->bias - symbol->address < symbol->size)
            return loops_at(image, site);
    return false;
}

static void walk_on(struct walk *walk) {
    for (size_t i = 0; i < walk->waiting.count && !walk->arrived; i++)
        read_address(walk, walk->waiting.items[i]);
    list_clear(&walk->waiting);
}

static bool finish_walk(struct walk *walk) {
    walk_on(walk);
    set_clear(&walk->seen);
    pages_deinit(&walk->memory);
    return walk->arrived;
}

/* Whether the callers get to the safe point by plain calls, without the function. */
static bool has_other_path(const struct crash_context *crash, uint64_t function, size_t caller, uint64_t latest) {
    struct walk walk = {
        .crash = crash, .memory = {.target = game_memory(crash->game)}, .latest = latest, .only_calls = true};
    set_add(&walk.seen, function);
    for (size_t i = caller; i < crash->stack.count; i++)
        visit(&walk, crash->stack.frames[i].site);
    return finish_walk(&walk);
}

/* Where the game's latest call of the safe point returned to; 0 if there has been none. */
static uint64_t latest_return_address(const struct crash_context *crash) {
    uint64_t address = 0;
    game_read(crash->game, game_hello(crash->game)->safe_point, &address, sizeof address);
    return address;
}

bool safe_point_path_includes(const struct crash_context *crash, uint64_t function, size_t caller) {
    uint64_t latest = latest_return_address(crash);
    /* A function that ends by jumping to the safe point leaves its own return address there. */
    if (caller < crash->stack.count && crash->stack.frames[caller].pc == latest)
        return true;
    if (latest && is_reached_from_outside(crash, latest - 1, caller))
        return false;

    struct walk walk = {.crash = crash, .memory = {.target = game_memory(crash->game)}};
    walk.latest = latest ? function_key(crash->program, latest - 1) : 0;
    visit(&walk, function);
    if (finish_walk(&walk))
        return true;
    /* Until a reload has shown a stack at the safe point, any call through a pointer on the main thread may lead there.
     */
    return walk.calls_pointer && latest && !crash->safe_point_path->count && crash_is_on_main_thread(crash) &&
           !has_other_path(crash, function, caller, walk.latest);
}

uint64_t safe_point_path_find_site(const struct crash_context *crash, const struct code *code, uint64_t start,
                                   uint64_t end, bool *calls_pointer) {
    uint64_t latest = latest_return_address(crash), found = 0;
    if (latest - 1 - start < end - start)
        return latest - 1;
    struct walk walk = {.crash = crash, .memory = {.target = game_memory(crash->game)}};
    walk.latest = latest ? function_key(crash->program, latest - 1) : 0;
    for (const struct instruction *next = code->instructions; next < code->instructions + code->count && !found;
         next++) {
        if (next->address - start >= end - start)
            continue;
        read_instruction(&walk, code, next);
        walk_on(&walk);
        found = walk.arrived ? next->address : 0;
    }
    *calls_pointer |= latest && walk.calls_pointer;
    finish_walk(&walk);
    return found;
}

bool call_will_repeat(const struct crash_context *crash, size_t caller) {
    for (size_t i = caller; i < crash->stack.count; i++) {
        const struct frame *frame = &crash->stack.frames[i];
        if (!frame->image || frame->image->is_runtime || frame_is_in_libc(frame))
            continue;
        const char *symbol = frame_symbol(frame);
        /* A stripped library that calls the game's frame function is taken to hold the main loop. */
        if ((!symbol[0] && i + 1 < crash->stack.count) || loops_at(frame->image, frame->site))
            return true;
    }
    return false;
}
