/* The calls of reloadable functions that are under way in a paused game, with what earlier edits have done to them. */
#pragma once

#include "binary/stack.h"
#include "source/function.h"
#include "wire/resume.h"

enum call_state {
    CALL_WAITING, /* for its callee */
    CALL_INTERRUPTED,
    CALL_AT_TRAP,
    CALL_PARKED, /* after a crash */
};

struct running_call {
    const struct stack *stack;
    const struct frame *frame;
    const struct frame *caller; /* as the source has it; null if the stack can't be followed */
    struct definition *function;
    enum call_state state;
    uint64_t slot;     /* that holds the address where it goes on; 0 if there is none */
    int trap;          /* the return trap that is there, or NONE */
    uint64_t entered;  /* the activation that the frame is the continuation of, or 0 */
    uint64_t pending;  /* the one that waits for it at `trap`, or 0 */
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
/* One that is free, or NONE. */
int running_calls_take_trap(struct running_calls *calls, const struct target_memory *memory);
/* Where its struct wire_return_trap is in the game. */
uint64_t running_calls_trap_record(const struct running_calls *calls, int trap);

struct commit;
/* The writes that put a trap in place, and that take one out. */
void running_calls_set_trap(const struct running_calls *calls, int trap, struct wire_return_trap value,
                            struct commit *commit);
void running_calls_remove_trap(const struct running_calls *calls, int trap, struct commit *commit);
