/* The runtime's half of graft_resume.h. A continuation is called twice for each edit. The first call runs the new and
 * edited statements of the set-up, under a guard, and jumps back here when it arrives at the resume point. The second
 * call skips all of the set-up, and goes on from the resume point. */
#include "resume/activation.h"

#include "crash/guard.h"
#include "resume/entries.h"
#include "system/sanitizers.h"

#pragma GCC visibility push(default)
#include <graft_resume.h>
#pragma GCC visibility pop

#include <stdlib.h>
#include <string.h>

/* Tells a continuation how it is being entered. It has the signature of the game's function, so this can't be an
 * argument. */
struct entry {
    struct wire_activation *activation;
    void *exception;
    void **set_up_end; /* in the first of the two calls: where to jump at the resume point */
};

static _Thread_local struct entry next_entry, current_entry;
_Thread_local volatile bool is_in_transit;

static uint64_t self_of(const struct wire_activation *activation) {
    return activation->self ? *(const uint64_t *)activation->self : 0;
}

static void unpoison_stack(void) {
    if (__asan_handle_no_return)
        __asan_handle_no_return();
}

/* The bridge recognizes this function and run_set_up() on a crashed stack by their names. */
__attribute__((noinline)) static void set_up_has_returned(void) {
    abort();
}

__attribute__((noinline)) static void run_set_up(void *activation) {
    struct wire_activation *self = activation;
    void *end[5];
    if (__builtin_setjmp(end))
        return;
    next_entry = (struct entry){.activation = self, .set_up_end = end};
    ((void (*)(uint64_t, long, long, long, long, long))self->code)(self_of(self), 0, 0, 0, 0, 0);
    set_up_has_returned();
}

void activation_set_up(struct wire_activation *activation) {
    activation->set_up.progress = WIRE_SET_UP_FAILED;
    if (guard_call_callback(run_set_up, activation))
        activation->set_up.progress = WIRE_SET_UP_DONE;
}

/* Destroys the removed locals that have this anchor, the last one first. Each is destroyed only once. */
static void destroy_removed(const struct wire_activation *activation, int64_t anchor) {
    struct wire_removed_local *locals = (struct wire_removed_local *)activation->removed;
    for (uint64_t i = activation->removed_count; i-- > 0;) {
        uint64_t address = locals[i].anchor == anchor ? locals[i].address : 0;
        if (address)
            locals[i].address = 0;
        for (uint64_t j = address ? locals[i].count : 0; j-- > 0;)
            ((void (*)(uint64_t))locals[i].destructor)(address + j * locals[i].stride);
    }
}

static void destroy_at_resume(void *activation) {
    destroy_removed(activation, WIRE_DESTROY_AT_RESUME);
}

void activation_enter(struct wire_activation *activation, const uint64_t *registers, void *exception) {
    uint64_t restored[WIRE_REGISTER_COUNT];
    if (activation->removed_count)
        guard_call_callback(destroy_at_resume, activation);
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++)
        restored[i] = activation->saved_at[i]           ? *(const uint64_t *)activation->saved_at[i]
                      : registers && !activation->jumps ? registers[i]
                                                        : activation->values[i];
    unpoison_stack();
    if (activation->jumps)
        continuation_jump(activation, restored);
    next_entry = (struct entry){.activation = activation, .exception = exception};
    continuation_call(activation, restored, self_of(activation));
}

void graft_resume_begin(struct graft__frame *frame, void **slots, unsigned long count) {
    const struct wire_activation *activation = next_entry.activation;
    *frame = (struct graft__frame){.activation = next_entry.activation};
    if (!activation) {
        memset((void *)slots, 0, count * sizeof *slots);
        return;
    }
    current_entry = next_entry;
    next_entry = (struct entry){0};
    memcpy((void *)slots, (const void *)activation->slots, count * sizeof *slots);
    frame->point = current_entry.exception ? activation->throw_point : activation->point;
    frame->call = current_entry.exception || current_entry.set_up_end ? 0 : activation->call;
    frame->steps = current_entry.set_up_end ? (const unsigned char *)activation->set_up.steps : NULL;
}

void *graft_resume_target(struct graft__frame *frame, unsigned statement, void *target, unsigned long size) {
    if (!(frame->steps[statement] & WIRE_STEP_MERGE))
        return target;
    frame->target = target;
    frame->scratch = calloc(1, size);
    return frame->scratch;
}

static void merge_bits(unsigned char *to, const unsigned char *from, struct wire_merge part) {
    for (uint64_t bit = part.first_bit; bit < part.first_bit + part.bit_count;) {
        uint64_t count = part.first_bit + part.bit_count - bit;
        if (bit % 8 == 0 && count >= 8) {
            memcpy(to + bit / 8, from + bit / 8, count / 8);
            bit += count / 8 * 8;
        } else {
            unsigned char mask = (unsigned char)(1U << bit % 8);
            to[bit / 8] = (to[bit / 8] & ~mask) | (from[bit / 8] & mask);
            bit++;
        }
    }
}

void graft_resume_done(struct graft__frame *frame, unsigned statement) {
    const struct wire_activation *activation = frame->activation;
    const struct wire_merge *merges = (const struct wire_merge *)activation->set_up.merges;
    if (!frame->steps || !frame->steps[statement])
        return;
    for (uint64_t i = 0; frame->scratch && i < activation->set_up.merge_count; i++)
        if (merges[i].statement == statement)
            merge_bits(frame->target, frame->scratch, merges[i]);
    free(frame->scratch);
    frame->scratch = NULL;
    ((unsigned char *)activation->set_up.done)[statement] = true;
}

void *graft_resume_arrive(struct graft__frame *frame) {
    if (current_entry.set_up_end) {
        unpoison_stack();
        __builtin_longjmp(current_entry.set_up_end, 1);
    }
    frame->point = 0;
    is_in_transit = false;
    return current_entry.exception;
}

void graft_resume_leave(struct graft__frame *frame, long slot) {
    destroy_removed(frame->activation, slot);
}
