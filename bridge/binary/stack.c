/* For each address in its code, an image's .eh_frame has a row of rules: one gives the canonical frame address (the
 * stack pointer before the call), the others say where the caller's registers are. Applying the row to a frame gives
 * its caller, until a row says that there is no return address. A signal handler's caller is a stub in libc whose row
 * points into the context that the kernel saved, so the same step crosses a signal.
 *
 * libdwfl has an unwinder too, but it doesn't tell where each register was saved, which a reload must know to change
 * one. */
#include "binary/stack.h"

#include "base/memory.h"
#include "binary/arch/arch.h"
#include "binary/dwarf/expression.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum {
    FRAME_LIMIT = 1 << 20, /* twice what fits in the usual 8 MiB */
    SIGNAL_LIMIT = 256,    /* signal frames may lead anywhere, so garbage could make a circle of them */
    PAGE_BYTES = 4096,
    VDSO_PAGES = 4
};

struct rule {
    Dwarf_Op *operations;
    size_t count; /* 0 if the frame does not store the register */
    Dwarf_Op room[3];
};

struct row {
    struct image *image;
    Dwarf_Frame *source; /* null if there are no rules for the address */
    bool is_signal;
    struct rule cfa;
    struct rule registers[WIRE_REGISTER_COUNT];
};
DEFINE_MAP(row_by_number, uint64_t, struct row *);

DEFINE_LIST(frame_value_list, struct frame);

struct unwinder {
    struct program *program;
    struct pages memory;
    struct row_by_number rows; /* by site, so that a deep recursion looks each up once */
    unsigned signals;
    void *vdso_bytes;
    Elf *vdso;
    Dwarf_CFI *vdso_frames;
};

/* The kernel's code for clock_gettime() has no file, but the bridge has the same vDSO mapped. Returns the
 * vDSO's unwind tables, or null if `site` is elsewhere. */
static Dwarf_CFI *vdso_frames(struct unwinder *unwinder, uint64_t site, uint64_t *bias) {
    const Elf64_Ehdr *own = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    for (uint64_t back = 0; own && back < VDSO_PAGES; back++) {
        Elf64_Ehdr header;
        *bias = (site / PAGE_BYTES - back) * PAGE_BYTES;
        if (!pages_read(&unwinder->memory, *bias, &header, sizeof header))
            return NULL;
        if (memcmp(&header, own, sizeof header) != 0)
            continue;
        if (!unwinder->vdso_bytes) {
            size_t size = own->e_shoff + (size_t)own->e_shnum * own->e_shentsize;
            unwinder->vdso_bytes = memory_copy(own, size);
            unwinder->vdso = elf_memory(unwinder->vdso_bytes, size);
            unwinder->vdso_frames = dwarf_getcfi_elf(unwinder->vdso);
        }
        return unwinder->vdso_frames;
    }
    return NULL;
}

static const struct row *find_row(struct unwinder *unwinder, uint64_t site) {
    struct row *row = map_get(&unwinder->rows, site);
    if (row)
        return row;
    row = memory_alloc(sizeof *row);
    map_put(&unwinder->rows, site, row);
    row->image = program_image_at(unwinder->program, site);
    uint64_t bias = row->image ? row->image->bias : 0;
    Dwarf_CFI *frames = row->image ? image_frames(row->image) : vdso_frames(unwinder, site, &bias);
    Dwarf_Frame *source;
    /* With -fno-asynchronous-unwind-tables, the rules are in .debug_frame. Both calls take null. */
    if (dwarf_cfi_addrframe(frames, site - bias, &source) != 0 &&
        (!row->image || dwarf_cfi_addrframe(dwarf_getcfi(row->image->dwarf), site - bias, &source) != 0))
        return row;

    row->source = source;
    dwarf_frame_info(source, NULL, NULL, &row->is_signal);
    bool readable = dwarf_frame_cfa(source, &row->cfa.operations, &row->cfa.count) == 0;
    for (int i = 0; i < WIRE_REGISTER_COUNT && readable; i++) {
        struct rule *rule = &row->registers[i];
        readable = dwarf_frame_register(source, i, rule->room, &rule->operations, &rule->count) == 0;
    }
    if (!readable)
        row->cfa.count = 0;
    return row;
}

static void row_destroy(struct row *row) {
    free(row->source);
    free(row);
}

static void set_register(struct frame *frame, int number, uint64_t value, uint64_t saved_at) {
    frame->registers[number] = value;
    frame->saved_at[number] = saved_at;
    frame->known |= 1U << number;
}

static void copy_register(struct frame *caller, int number, const struct frame *frame, uint64_t from) {
    if (from < WIRE_REGISTER_COUNT && frame->known >> from & 1)
        set_register(caller, number, frame->registers[from], frame->saved_at[from]);
}

/* Without a rule, the ABI decides which registers a call keeps. libdw's own defaults can't be used: it keeps rax in
 * place of rbx. */
static void restore_register(const struct rule *rule, const struct expression_context *context,
                             const struct frame *frame, struct frame *caller, int number) {
    if (!rule->count) {
        if (WIRE_CALLEE_SAVED >> number & 1)
            copy_register(caller, number, frame, (uint64_t)number);
        return;
    }
    struct place place = expression_evaluate(rule->operations, rule->count, context);
    uint64_t value;
    if (place.kind == PLACE_REGISTER)
        copy_register(caller, number, frame, place.number);
    else if (place.kind == PLACE_VALUE)
        set_register(caller, number, place.number, 0);
    else if (place.kind == PLACE_MEMORY && pages_read(context->memory, place.number, &value, sizeof value))
        set_register(caller, number, value, place.number);
}

static void step_by_row(struct unwinder *unwinder, const struct row *row, struct frame *frame, struct frame *caller) {
    struct expression_context context = {
        .memory = &unwinder->memory, .registers = frame->registers, .known = frame->known};
    struct place cfa = expression_evaluate(row->cfa.operations, row->cfa.count, &context);
    if (cfa.kind != PLACE_MEMORY)
        return;
    frame->cfa = context.cfa = cfa.number;
    set_register(caller, WIRE_SP, frame->cfa, 0);
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++)
        restore_register(&row->registers[i], &context, frame, caller, i);
    caller->interrupted = row->is_signal;
}

/* A thread that stands where there are no rules has usually just been called there: through a bad pointer, or into
 * the jump that redirects a function. Then nothing but the call has changed the stack. */
static void step_from_entry(struct unwinder *unwinder, struct frame *frame, struct frame *caller) {
    struct call_frame call;
    if (!arch_frame_at_entry(unwinder->memory.target, frame->registers, &call) ||
        !program_image_at(unwinder->program, call.return_address) ||
        !arch_may_follow_call(unwinder->memory.target, call.return_address))
        return;
    frame->cfa = call.cfa;
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++)
        if (WIRE_CALLEE_SAVED >> i & 1)
            copy_register(caller, i, frame, (uint64_t)i);
    set_register(caller, WIRE_SP, frame->cfa, 0);
    set_register(caller, WIRE_PC, call.return_address, call.return_slot);
}

/* Completes `frame`, and fills in its caller's registers. False if there is none to go on with. */
static bool step(struct unwinder *unwinder, struct frame *frame, struct frame *caller, bool *complete) {
    frame->pc = frame->registers[WIRE_PC];
    frame->site = frame->interrupted ? frame->pc : frame->pc - 1;
    const struct row *row = find_row(unwinder, frame->site);
    frame->image = row->image;
    if (row->source)
        step_by_row(unwinder, row, frame, caller);
    else if (frame->interrupted)
        step_from_entry(unwinder, frame, caller);

    if (!(caller->known >> WIRE_PC & 1)) {
        *complete = row->cfa.count && !row->registers[WIRE_PC].count;
        return false;
    }
    frame->return_slot = caller->saved_at[WIRE_PC];
    if (row->is_signal)
        return ++unwinder->signals < SIGNAL_LIMIT;
    /* The stack grows down. Only vfork() and the like, which pop their return address, have an empty frame; and so do
     * the runtime's return traps, whose callers are the game's. */
    bool may_be_empty =
        frame->interrupted || (frame->image && frame->image->is_runtime && caller->registers[WIRE_PC] != frame->pc);
    return caller->registers[WIRE_SP] + may_be_empty > frame->registers[WIRE_SP];
}

void stack_init(struct stack *stack, struct program *program, const struct target_memory *target,
                const struct wire_thread *thread) {
    *stack = (struct stack){.thread = thread};
    struct unwinder unwinder = {.program = program, .memory = {.target = target}};
    struct frame next = {.interrupted = thread->interrupted};
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++)
        set_register(&next, i, thread->registers[i], thread->saved_at[i]);

    struct frame_value_list frames = {0};
    for (bool more = true; more && frames.count < FRAME_LIMIT;) {
        struct frame *frame = list_push(&frames, next);
        next = (struct frame){0};
        more = step(&unwinder, frame, &next, &stack->complete);
    }
    stack->frames = frames.items;
    stack->count = frames.count;

    map_deinit(&unwinder.rows, row_destroy);
    pages_deinit(&unwinder.memory);
    dwarf_cfi_end(unwinder.vdso_frames);
    elf_end(unwinder.vdso);
    free(unwinder.vdso_bytes);
}

void stack_deinit(struct stack *stack) {
    free(stack->frames);
    *stack = (struct stack){0};
}

bool frame_is_at_system_call(const struct frame *top, const struct target_memory *target) {
    return arch_is_at_system_call(target, top->pc);
}
