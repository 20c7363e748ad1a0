#include "features/crash/context.h"

#include "base/memory.h"
#include "wire/resume.h"

enum {
    STACK_REACH = 4096,    /* how far from the stack pointer a push, a probe or the red zone can fault */
    OVERFLOW_FRAMES = 512, /* without the faulting address, a stack this deep is taken to have overflowed */
    RECURSION_DEPTH = 8,   /* a call site that is on the stack this often is part of a recursion */
    INNERMOST_FRAMES = 12  /* enough for what lies between abort() and the code that caused it */
};

/* A fault in the innermost frame, or just past it, means that this part of the stack does not exist. */
static bool is_overflow(const struct crash_context *crash) {
    const struct frame *top = &crash->stack.frames[0];
    uint64_t address = crash->report.address;
    uint64_t stack_pointer = top->registers[WIRE_SP];
    if (crash->report.signal != SIGSEGV)
        return false;
    if (crash->is_prediction)
        return crash->stack.count >= OVERFLOW_FRAMES;
    if (crash->report.code <= 0 || address == top->pc)
        return false;
    return address + STACK_REACH >= stack_pointer && address < (top->cfa ? top->cfa : stack_pointer + STACK_REACH);
}

static void find_recursion(struct crash_context *crash) {
    struct number_by_number counts = {0};
    const struct stack *stack = &crash->stack;
    for (size_t i = 0; i < stack->count; i++) {
        uintptr_t count = map_get(&counts, stack->frames[i].site);
        map_put(&counts, stack->frames[i].site, count + 1);
    }
    for (size_t i = stack->count; i-- > 1;) {
        if (map_get(&counts, stack->frames[i].site) < RECURSION_DEPTH)
            continue;
        crash->recursion_first = i;
        if (!crash->recursion_last)
            crash->recursion_last = i;
    }
    map_clear(&counts);
}

void crash_context_init(struct crash_context *crash) {
    game_read(crash->game, game_hello(crash->game)->crash_state, &crash->state, sizeof crash->state);
    game_read(crash->game, game_hello(crash->game)->resume_state + offsetof(struct wire_resume_state, code_start),
              crash->resume_code, sizeof crash->resume_code);
    stack_init(&crash->stack, crash->program, game_memory(crash->game), &crash->report.thread);
    crash->is_stack_overflow = is_overflow(crash);
    if (crash->is_stack_overflow)
        find_recursion(crash);
}

void crash_context_deinit(struct crash_context *crash) {
    stack_deinit(&crash->stack);
}

const char *frame_symbol(const struct frame *frame) {
    const struct symbol *symbol = frame->image ? image_symbol_at(frame->image, frame->site) : NULL;
    return symbol ? symbol->name : "";
}

bool crash_is_on_main_thread(const struct crash_context *crash) {
    return crash->report.thread.id == game_hello(crash->game)->pid;
}

/* Where an exception reaches a noexcept function, clang calls a helper of its own. */
bool crash_is_uncaught_exception(const struct crash_context *crash) {
    return crash->report.signal == SIGABRT &&
           (crash_is_inside(crash, "__cxa_throw") || crash_is_inside(crash, "__cxa_rethrow") ||
            crash_is_inside(crash, "__gxx_personality_v0") || crash_is_inside(crash, "__clang_call_terminate") ||
            crash_is_inside(crash, "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE"));
}

bool crash_has_left_set_up(const struct crash_context *crash) {
    for (size_t i = 0; i < crash->stack.count && i < INNERMOST_FRAMES; i++)
        if (string_equal(frame_symbol(&crash->stack.frames[i]), "set_up_has_returned"))
            return true;
    return false;
}

bool crash_is_inside(const struct crash_context *crash, const char *symbol) {
    for (size_t i = 0; i < crash->stack.count && i < INNERMOST_FRAMES; i++) {
        const struct frame *frame = &crash->stack.frames[i];
        const struct symbol *wanted = frame->image ? image_global(frame->image, symbol) : NULL;
        if (wanted && frame->site - frame->image->bias - wanted->address < wanted->size)
            return true;
    }
    return false;
}
