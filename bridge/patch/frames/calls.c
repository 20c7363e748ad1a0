/* The runtime shows in a stack in three ways. A return trap is a frame of its own, between the waiting call and its
 * callee. A continuation's caller is a stub of the runtime's, which stands for the frames that the call has left. And a
 * call that has stopped at a code trap, or has crashed, seems to have called the runtime. */
#include "patch/frames/calls.h"

#include "base/memory.h"
#include "binary/arch/arch.h"
#include "patch/commit.h"

#include <assert.h>
#include <stdlib.h>

int running_calls_trap_at(const struct running_calls *calls, uint64_t address) {
    uint64_t offset = address - calls->state.return_traps;
    bool is_one = offset % WIRE_RETURN_TRAP_SIZE == 0 && offset / WIRE_RETURN_TRAP_SIZE < WIRE_RETURN_TRAP_COUNT;
    return is_one ? (int)(offset / WIRE_RETURN_TRAP_SIZE) : NONE;
}

static uint64_t trap_address(const struct running_calls *calls, int trap) {
    return calls->state.return_traps + (uint64_t)trap * WIRE_RETURN_TRAP_SIZE;
}

uint64_t running_calls_trap_record(const struct running_calls *calls, int trap) {
    assert(trap >= 0 && trap < WIRE_RETURN_TRAP_COUNT);
    return calls->state_address + offsetof(struct wire_resume_state, traps) + (size_t)trap * sizeof *calls->state.traps;
}

static void find_state(const struct running_calls *calls, struct running_call *call) {
    const struct frame *first = call->stack->frames, *frame = call->frame;
    call->trap = frame > first ? running_calls_trap_at(calls, frame[-1].pc) : NONE;
    if (call->trap != NONE) {
        call->pending = calls->state.traps[call->trap].activation;
        frame--;
    }
    if (call->trap != NONE)
        call->slot = calls->state.traps[call->trap].slot;
    else if (!frame->interrupted)
        call->slot = frame > first ? frame[-1].return_slot : arch_return_slot(frame->registers[WIRE_SP]);
    uint64_t callee = frame > first ? frame[-1].pc : 0;
    call->state = callee == calls->state.code_trap_return ? CALL_AT_TRAP
                  : callee == calls->state.parked_return  ? CALL_PARKED
                  : call->slot                            ? CALL_WAITING
                                                          : CALL_INTERRUPTED;
}

static void find_caller(const struct running_calls *calls, const struct target_memory *memory,
                        struct running_call *call) {
    const struct frame *caller = call->frame + 1, *end = call->stack->frames + call->stack->count;
    if (caller < end && caller->pc == calls->state.continuation_return) {
        target_read(memory, caller->registers[WIRE_SP] + WIRE_ACTIVATION_OFFSET, &call->entered, sizeof call->entered);
        caller++;
    }
    call->caller = caller < end ? caller : NULL;
}

/* Only libc and the runtime may lie outside the call. Any other library may call the game once a frame, from a loop of
 * its own. */
static bool is_outermost(const struct running_call *call) {
    const struct frame *first = call->stack->frames + call->stack->count - 1;
    for (const struct frame *frame = call->frame + 1; frame < first; frame++)
        if (!frame->image || !(frame->image->is_runtime || string_starts_with(frame->image->name, "libc.so")))
            return false;
    return call->stack->complete;
}

static void add_stack(const struct running_calls *calls, struct program *program, const struct target_memory *memory,
                      const struct stack *stack, struct running_call_list *found) {
    size_t before = found->count;
    for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        const struct live_unit *unit = program_unit_at(program, frame->site);
        struct definition *function = unit && unit->source ? program_function_at(program, frame->site) : NULL;
        if (!function || !function->has_die)
            continue;
        struct running_call call = {.stack = stack, .frame = frame, .function = function};
        find_state(calls, &call);
        find_caller(calls, memory, &call);
        list_push(found, call);
    }
    if (found->count > before) {
        struct running_call *last = &found->items[found->count - 1];
        last->is_outermost = is_outermost(last);
    }
}

void running_calls_init(struct running_calls *calls, struct program *program, const struct target_memory *memory,
                        uint64_t resume_state, const struct stack *stacks, size_t stack_count) {
    struct running_call_list found = {0};
    *calls = (struct running_calls){.state_address = resume_state};
    target_read(memory, calls->state_address, &calls->state, sizeof calls->state);
    for (size_t i = 0; i < stack_count && stacks[i].thread->id; i++)
        add_stack(calls, program, memory, &stacks[i], &found);
    calls->all = found.items;
    calls->count = found.count;
}

void running_calls_deinit(struct running_calls *calls) {
    free(calls->all);
    calls->all = NULL;
    calls->count = 0;
}

/* A trap is also free if the stack no longer holds its address, since a longjmp() or the end of a thread may have
 * skipped it. */
int running_calls_take_trap(struct running_calls *calls, const struct target_memory *memory) {
    for (int i = 0; i < WIRE_RETURN_TRAP_COUNT; i++) {
        uint64_t slot = calls->state.traps[i].slot, stored = 0;
        if (!calls->is_taken[i] &&
            (!slot || !target_read(memory, slot, &stored, sizeof stored) || stored != trap_address(calls, i))) {
            calls->is_taken[i] = true;
            return i;
        }
    }
    return NONE;
}

void running_calls_set_trap(const struct running_calls *calls, int trap, struct wire_return_trap value,
                            struct commit *commit) {
    uint64_t address = trap_address(calls, trap);
    commit_write(commit, running_calls_trap_record(calls, trap), &value, sizeof value);
    commit_write(commit, value.slot, &address, sizeof address);
}

void running_calls_remove_trap(const struct running_calls *calls, int trap, struct commit *commit) {
    const struct wire_return_trap *value = &calls->state.traps[trap];
    commit_write(commit, value->slot, &value->return_address, sizeof value->return_address);
    commit_write(commit, running_calls_trap_record(calls, trap) + offsetof(struct wire_return_trap, slot),
                 &(uint64_t){0}, sizeof(uint64_t));
}
