#include "features/crash/scene.h"

#include "wire/resume.h"

#include "base/memory.h"

enum {
    STACK_REACH = 4096,    /* how far from the stack pointer a push, a probe or the red zone can fault */
    OVERFLOW_FRAMES = 512, /* without the faulting address, a stack this deep is taken to have overflowed */
    RECURSION_DEPTH = 8,   /* a call site that is on the stack this often is part of a recursion */
    INNERMOST_FRAMES = 12  /* enough for what lies between abort() and the code that caused it */
};

/* The address is in the innermost frame, or just past it: that part of the stack does not exist. */
static bool is_overflow(const struct scene *scene) {
    const struct frame *top = &scene->stack.frames[0];
    uint64_t address = scene->crash.address;
    uint64_t stack_pointer = top->registers[WIRE_SP];
    if (scene->crash.signal != SIGSEGV)
        return false;
    if (scene->is_prediction)
        return scene->stack.count >= OVERFLOW_FRAMES;
    if (scene->crash.code <= 0 || address == top->pc)
        return false;
    return address + STACK_REACH >= stack_pointer && address < (top->cfa ? top->cfa : stack_pointer + STACK_REACH);
}

static void find_recursion(struct scene *scene) {
    struct number_by_number counts = {0};
    const struct stack *stack = &scene->stack;
    for (size_t i = 0; i < stack->count; i++) {
        uintptr_t count = map_get(&counts, stack->frames[i].site);
        map_put(&counts, stack->frames[i].site, (count + 1));
    }
    for (size_t i = stack->count; i-- > 1;) {
        if (map_get(&counts, stack->frames[i].site) < RECURSION_DEPTH)
            continue;
        scene->recursion_first = i;
        if (!scene->recursion_last)
            scene->recursion_last = i;
    }
    map_clear(&counts);
}

void scene_init(struct scene *scene) {
    game_read(scene->game, game_hello(scene->game)->crash_state, &scene->state, sizeof scene->state);
    game_read(scene->game, game_hello(scene->game)->resume_state + offsetof(struct wire_resume_state, code_start),
              scene->resume_code, sizeof scene->resume_code);
    stack_init(&scene->stack, scene->program, game_memory(scene->game), &scene->crash.thread);
    scene->overflowed = is_overflow(scene);
    if (scene->overflowed)
        find_recursion(scene);
}

void scene_deinit(struct scene *scene) {
    stack_deinit(&scene->stack);
}

const char *frame_symbol(const struct frame *frame) {
    const struct symbol *symbol = frame->image ? image_symbol_at(frame->image, frame->site) : NULL;
    return symbol ? symbol->name : "";
}

bool frame_is_in_libc(const struct frame *frame) {
    return frame->image &&
           (string_starts_with(frame->image->name, "libc.so") || string_starts_with(frame->image->name, "libc-2."));
}

/* clang stops one at a noexcept function with a helper of its own. */
bool scene_is_uncaught(const struct scene *scene) {
    return scene->crash.signal == SIGABRT &&
           (scene_is_below(scene, "__cxa_throw") || scene_is_below(scene, "__cxa_rethrow") ||
            scene_is_below(scene, "__gxx_personality_v0") || scene_is_below(scene, "__clang_call_terminate") ||
            scene_is_below(scene, "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE"));
}

bool scene_has_left_set_up(const struct scene *scene) {
    for (size_t i = 0; i < scene->stack.count && i < INNERMOST_FRAMES; i++)
        if (string_equal(frame_symbol(&scene->stack.frames[i]), "set_up_has_returned"))
            return true;
    return false;
}

bool scene_is_below(const struct scene *scene, const char *symbol) {
    for (size_t i = 0; i < scene->stack.count && i < INNERMOST_FRAMES; i++) {
        const struct frame *frame = &scene->stack.frames[i];
        const struct symbol *wanted = frame->image ? image_global(frame->image, symbol) : NULL;
        if (wanted && frame->site - frame->image->bias - wanted->address < wanted->size)
            return true;
    }
    return false;
}
