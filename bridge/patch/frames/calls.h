/* Lists the calls of reloadable functions that are under way in a paused game, with what earlier edits have done to
 * them.
 *
 * It also hands out return traps. A return trap is a stub in the runtime whose address replaces a return address on the
 * stack, so that the runtime gets control when the callee returns. */
#pragma once

#include "binary/stack.h"
#include "source/answer.h"
#include "wire/resume.h"

enum call_state {
    CALL_WAITING, /* for its callee to return */
    CALL_INTERRUPTED,
    CALL_AT_TRAP,
    CALL_PARKED, /* after a crash */
};

struct running_call {
    const struct stack *stack;
    const struct frame *frame;
    const struct frame *caller; /* not counting the runtime's frames; null if the stack can't be followed */
    struct definition *function;
    enum call_state state;
    uint64_t slot;     /* where the address is stored at which it goes on; 0 if nowhere */
    int trap;          /* the return trap whose address is in `slot`, or NONE */
    uint64_t entered;  /* the address of the activation whose continuation this frame is, or 0 */
    uint64_t pending;  /* the address of the activation that waits for it at `trap`, or 0 */
    bool is_outermost; /* main(), or what a thread was started with */
};
DEFINE_LIST(running_call_list, struct running_call);

struct running_calls {
    struct running_call *all; /* thread by thread, the innermost first */
    size_t count;
    uint64_t state_address;
    struct wire_resume_state state;
    bool is_taken[WIRE_RETURN_TRAP_COUNT]; /* private */
};

/* `resume_state` is the address of the runtime's struct wire_resume_state. Coroutines are left out. */
void running_calls_init(struct running_calls *calls, struct program *program, const struct target_memory *memory,
                        uint64_t resume_state, const struct stack *stacks, size_t stack_count);
void running_calls_deinit(struct running_calls *calls);

/* The return trap at an address, or NONE. */
int running_calls_trap_at(const struct running_calls *calls, uint64_t address);
/* Reserves a return trap for this pause. NONE if all are in use. */
int running_calls_take_trap(struct running_calls *calls, const struct target_memory *memory);
/* The address of a trap's struct wire_return_trap in the game. */
uint64_t running_calls_trap_record(const struct running_calls *calls, int trap);

struct commit;
/* These add the writes that put a trap in place, and that take one out. */
void running_calls_set_trap(const struct running_calls *calls, int trap, struct wire_return_trap value,
                            struct commit *commit);
void running_calls_remove_trap(const struct running_calls *calls, int trap, struct commit *commit);
