/* A function is on the way if it was on the stack at the safe point of a reload, or if the safe point can be
 * reached from its code: through calls, or through the addresses of functions that it takes. The first sees through
 * function pointers, and the second works before the game has reached the safe point at all. */
#include "features/crash/way.h"

#include "binary/elf/code.h"
#include "binary/elf/slots.h"
#include "binary/pages.h"

struct walk {
    const struct scene *scene;
    struct pages memory;
    uint64_t latest;            /* the function that called the safe point last; 0 if none has */
    struct number_set seen;     /* address -> the walk */
    struct number_list waiting; /* addresses */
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

void way_remember(struct number_set *ways, struct program *program, uint64_t address) {
    uint64_t key = function_key(program, address);
    if (key)
        set_add(ways, key);
}

void way_learn(struct number_set *ways, struct program *program, const struct stack *stack) {
    for (size_t i = 0; i < stack->count; i++) {
        struct image *image = stack->frames[i].image;
        if (image && image->dwarf && !image->is_runtime)
            way_remember(ways, program, stack->frames[i].site);
    }
}

static void visit(struct walk *walk, uint64_t address) {
    if (!address || set_contains(&walk->seen, address))
        return;
    set_add(&walk->seen, address);
    list_push(&walk->waiting, address);
}

/* The loader may not have bound the name yet, so what its slot holds won't do. */
static void visit_name(struct walk *walk, struct image *image, const char *name) {
    struct resolution found;
    if (!name || !program_resolve(walk->scene->program, image, name, &found) || !found.image)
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
    /* The loader may have filled this in, so the file won't do. */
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
           address - game_hello(walk->scene->game)->hooks < (uint64_t)WIRE_HOOK_COUNT * WIRE_HOOK_SIZE;
}

static void read_address(struct walk *walk, uint64_t address) {
    struct program *program = walk->scene->program;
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
    walk->arrived = key == walk->latest || set_contains(walk->scene->ways, key) ||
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
static bool is_reached_from_outside(const struct scene *scene, uint64_t site, size_t caller) {
    struct image *image = program_image_at(scene->program, site);
    const struct symbol *symbol = image ? image_symbol_at(image, site) : NULL;
    for (size_t i = caller; symbol && i < scene->stack.count; i++)
        if (scene->stack.frames[i].site - image->bias - symbol->address < symbol->size)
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
static bool has_way_around(const struct scene *scene, uint64_t function, size_t caller, uint64_t latest) {
    struct walk walk = {
        .scene = scene, .memory = {.target = game_memory(scene->game)}, .latest = latest, .only_calls = true};
    set_add(&walk.seen, function);
    for (size_t i = caller; i < scene->stack.count; i++)
        visit(&walk, scene->stack.frames[i].site);
    return finish_walk(&walk);
}

bool way_leads_through(const struct scene *scene, uint64_t function, size_t caller) {
    uint64_t latest = 0;
    game_read(scene->game, game_hello(scene->game)->safe_point, &latest, sizeof latest);
    /* A function that ends by jumping to the safe point leaves its own return address there. */
    if (caller < scene->stack.count && scene->stack.frames[caller].pc == latest)
        return true;
    if (latest && is_reached_from_outside(scene, latest - 1, caller))
        return false;

    struct walk walk = {.scene = scene, .memory = {.target = game_memory(scene->game)}};
    walk.latest = latest ? function_key(scene->program, latest - 1) : 0;
    visit(&walk, function);
    if (finish_walk(&walk))
        return true;
    /* Until a reload has shown the way, any pointer on the main thread may be it. */
    return walk.calls_pointer && latest && !scene->ways->count &&
           scene->crash.thread.id == game_hello(scene->game)->pid &&
           !has_way_around(scene, function, caller, walk.latest);
}

uint64_t way_find_in(const struct scene *scene, const struct code *code, uint64_t start, uint64_t end, bool *may_lead) {
    uint64_t latest = 0, found = 0;
    game_read(scene->game, game_hello(scene->game)->safe_point, &latest, sizeof latest);
    if (latest - 1 - start < end - start)
        return latest - 1;
    struct walk walk = {.scene = scene, .memory = {.target = game_memory(scene->game)}};
    walk.latest = latest ? function_key(scene->program, latest - 1) : 0;
    for (const struct instruction *next = code->instructions; next < code->instructions + code->count && !found;
         next++) {
        if (next->address - start >= end - start)
            continue;
        read_instruction(&walk, code, next);
        walk_on(&walk);
        found = walk.arrived ? next->address : 0;
    }
    *may_lead |= latest && walk.calls_pointer;
    finish_walk(&walk);
    return found;
}

bool way_comes_round(const struct scene *scene, size_t caller) {
    for (size_t i = caller; i < scene->stack.count; i++) {
        const struct frame *frame = &scene->stack.frames[i];
        if (!frame->image || frame->image->is_runtime || frame_is_in_libc(frame))
            continue;
        const char *symbol = frame_symbol(frame);
        /* A stripped library that calls the game's frame function is taken to hold the main loop. */
        if ((!symbol[0] && i + 1 < scene->stack.count) || loops_at(frame->image, frame->site))
            return true;
    }
    return false;
}
