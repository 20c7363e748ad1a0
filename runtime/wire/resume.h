/* How a running call goes on in new code.
 *
 * The bridge writes an activation into the game, and replaces the return address of the call's current callee by the
 * address of a return trap. When the callee returns, the trap enters the function's continuation. The old frame stays
 * where it is and holds the locals, and the continuation returns in its place.
 *
 * A call that is not at a suitable resume point is first stopped at the head of its loop by a code trap. */
#pragma once

#include "wire/wire.h"

enum {
    WIRE_RETURN_TRAP_COUNT = 512,
    WIRE_RETURN_TRAP_SIZE = 16,
    WIRE_CODE_TRAP_LIMIT = 64,

    WIRE_STORAGE_SIZE = 1 << 30,
};

/* A trap is free while `slot` is 0. A trap without an activation only shows that the callee has returned, by freeing
 * itself. */
struct wire_return_trap {
    uint64_t return_address; /* the one that the trap's address has replaced */
    uint64_t slot;           /* where that return address was on the stack */
    uint64_t activation;
};

/* Code traps follow the body of a RESUME. The thread that was at the safe point pauses the game again when it reaches a
 * trap with `pauses` set. Other threads wait at a trap for a moment. The next pause removes all traps. */
struct wire_code_trap {
    uint64_t address;
    uint8_t bytes[WIRE_CODE_TRAP_SIZE]; /* the original code at that address */
    uint8_t pauses;
    uint8_t reserved[2];
};

/* At wire_hello.resume_state. */
struct wire_resume_state {
    uint64_t storage; /* for activations and new locals, handed out by the bridge; 0 until RESERVE_STORAGE */
    uint64_t code_start, code_end; /* of the code that all addresses below lie in */
    uint64_t return_traps;         /* trap N is at N * WIRE_RETURN_TRAP_SIZE from here */
    /* Return addresses by which the bridge recognizes the runtime's frames on a stack. */
    uint64_t continuation_return; /* in the frame that replaces an old one; see WIRE_ACTIVATION_OFFSET */
    uint64_t code_trap_return;    /* in the frame that a call stopped at a code trap seems to have called */
    uint64_t parked_return;       /* in the frame that a crashed and parked call seems to have called */
    struct wire_return_trap traps[WIRE_RETURN_TRAP_COUNT];
};

/* What to do with a statement of the set-up: the part of the function before the resume point. */
enum wire_step {
    WIRE_STEP_RUN = 1 << 0,
    WIRE_STEP_MERGE = 1 << 1,      /* only some parts of what it stores are to be kept */
    WIRE_STEP_SKIP_CALLS = 1 << 2, /* the parts that need a call are not among those */
};

/* A part to keep of what a WIRE_STEP_MERGE statement stores, counted from the start of the statement's target. */
struct wire_merge {
    uint64_t statement;
    uint64_t first_bit, bit_count;
};

enum {
    WIRE_DESTROY_AT_RETURN = -1, /* a removed local is destroyed when the function ends */
    WIRE_DESTROY_AT_RESUME = -2, /* or just before the call goes on */
};

/* A C++ local that the new code doesn't have, but that is still to be destroyed. */
struct wire_removed_local {
    uint64_t address; /* 0 once the local has been destroyed */
    uint64_t destructor;
    uint64_t count, stride;
    int64_t anchor; /* the slot of the local that this one is destroyed just ahead of, or WIRE_DESTROY_AT_* */
};

enum wire_progress {
    WIRE_SET_UP_DUE,
    WIRE_SET_UP_DONE,
    WIRE_SET_UP_FAILED, /* the call waits for another activation */
};

/* The statements of the set-up, and what has become of them. */
struct wire_set_up {
    uint64_t steps;               /* the address of a byte for each statement: a set of wire_step */
    uint64_t done;                /* the address of a byte for each statement: whether it has run to its end */
    uint64_t merges, merge_count; /* an array of struct wire_merge */
    uint32_t progress;            /* enum wire_progress */
    uint32_t reserved;
};

/* One running call, and how it is to go on. */
struct wire_activation {
    uint64_t code;  /* the continuation; with `jumps`, a place in the code of a frame that is still there */
    uint64_t stack; /* the stack pointer to go on with: below that frame, or below the frames that hold locals */
    uint64_t frame_address; /* the old frame's canonical frame address (CFA) */
    uint64_t self;          /* where `this` is, or 0 */
    /* The callee-saved registers of the caller. Each is at `saved_at` if the old frame has saved it, or else still in
     * its register. An exception loses the latter, so it takes the `values` from the pause. With `jumps`, the values
     * are the frame's own. */
    uint64_t saved_at[WIRE_REGISTER_COUNT], values[WIRE_REGISTER_COUNT];
    int32_t thread;
    uint32_t jumps;
    /* The resume point, and the call there whose result is due. See graft_resume.h. */
    uint32_t point, call;
    uint32_t throw_point; /* where an exception from the callee goes on; 0 to let it pass */

    uint64_t slots;                  /* an array with the address of each local */
    uint64_t removed, removed_count; /* an array of struct wire_removed_local */
    struct wire_set_up set_up;
};
