#include "patch/frames/probes.h"

#include "patch/commit.h"

/* A call counts as staying only after both of these, since a slow frame may pass the safe point several times. */
enum {
    PATIENCE_MS = 300,
    PATIENCE_PAUSES = 4
};

struct probe {
    const struct definition *function;
    int thread, trap;
    uint64_t record, slot;
    uint64_t set_at;
    unsigned pauses;
    bool has_returned, stays;
};

void probes_update(struct probes *probes, const struct running_calls *calls) {
    list_for_each (probe, &probes->all) {
        probe->has_returned |= calls->state.traps[probe->trap].slot != probe->slot;
        probe->pauses++;
    }
}

/* A trap that is already in the call's return slot serves as well. False if none can be set. */
static bool set_probe(struct probes *probes, struct running_calls *calls, const struct running_call *call,
                      const struct target_memory *memory, uint64_t now, struct commit *writes) {
    uint64_t slot = call->frame->return_slot;
    int trap = call->caller ? running_calls_trap_at(calls, call->caller->pc) : NONE;
    if (trap == NONE && slot && call->caller && (trap = running_calls_take_trap(calls, memory)) != NONE)
        running_calls_set_trap(calls, trap, (struct wire_return_trap){call->caller->pc, slot, 0}, writes);
    if (trap == NONE)
        return false;
    struct probe probe = {call->function, call->stack->thread->id, trap,       running_calls_trap_record(calls, trap),
                          slot,           .set_at = now,           .pauses = 1};
    list_push(&probes->all, probe);
    return true;
}

enum probe_result probes_ask(struct probes *probes, struct running_calls *calls, const struct running_call *call,
                             const struct target_memory *memory, uint64_t now, struct commit *writes) {
    struct probe *own = NULL;
    list_for_each (probe, &probes->all) {
        if (probe->function != call->function || probe->thread != call->stack->thread->id)
            continue;
        if (probe->slot == call->frame->return_slot && !probe->has_returned)
            own = probe;
        else if (probe->has_returned && !own)
            return PROBE_RETURNS;
    }
    if (!own)
        return set_probe(probes, calls, call, memory, now, writes) ? PROBE_WAITING : PROBE_STAYS;
    own->stays |= own->pauses >= PATIENCE_PAUSES && now - own->set_at >= PATIENCE_MS;
    return own->stays ? PROBE_STAYS : PROBE_WAITING;
}

bool probes_have_returned(const struct probes *probes, const struct target_memory *memory) {
    list_for_each (probe, &probes->all) {
        struct wire_return_trap trap;
        if (!probe->has_returned && !probe->stays && target_read(memory, probe->record, &trap, sizeof trap) &&
            trap.slot == probe->slot)
            return false;
    }
    return true;
}

void probes_remove(const struct running_calls *calls, const struct stack *stacks, size_t stack_count,
                   struct commit *commit) {
    for (const struct stack *stack = stacks; stack < stacks + stack_count; stack++) {
        for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
            int trap = frame->interrupted ? NONE : running_calls_trap_at(calls, frame->pc);
            if (trap != NONE && !calls->state.traps[trap].activation)
                running_calls_remove_trap(calls, trap, commit);
        }
    }
}

void probes_deinit(struct probes *probes) {
    list_clear(&probes->all);
}
