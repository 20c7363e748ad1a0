/* Unwinds a stopped thread of the game: finds its frames, and the registers in each, from the images' call frame
 * information. */
#pragma once

#include "binary/program/program.h"
#include "binary/target_memory.h"
#include "wire/wire.h"

struct frame {
    uint64_t pc;          /* where execution goes on */
    uint64_t site;        /* an address inside the current instruction: pc - 1 in a caller */
    uint64_t cfa;         /* the canonical frame address; 0 if the frame could not be unwound */
    uint64_t return_slot; /* where its return address is stored; 0 if unknown */
    bool interrupted;     /* stopped by a signal rather than in a call, so every register may be in use */
    uint32_t known;       /* a bit for each of `registers` that could be recovered */
    uint64_t registers[WIRE_REGISTER_COUNT];
    uint64_t saved_at[WIRE_REGISTER_COUNT]; /* the address in the game from which each is restored; 0 if none */
    struct image *image;                    /* null outside all images */
};

struct stack {
    const struct wire_thread *thread;
    struct frame *frames; /* innermost first */
    size_t count;
    bool complete; /* the frames reach the thread's first frame */
};

void stack_init(struct stack *stack, struct program *program, const struct target_memory *target,
                const struct wire_thread *thread);
void stack_deinit(struct stack *stack);
/* Whether an interrupted thread is just after a system call, or at one to repeat it. */
bool frame_is_at_system_call(const struct frame *top, const struct target_memory *target);
