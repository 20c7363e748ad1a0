/* How a call that is under way goes on in new code.
 *
 * The bridge writes an activation into the game, and puts the address of a return trap in place of the address that the
 * call's callee would return to. When the thread gets there, it enters the function's continuation. The old frame stays
 * where it is and holds the locals, and the continuation returns in its place.
 *
 * A call that is not at a good place is first stopped at the head of its loop by a code trap. */
#pragma once

#include "wire/wire.h"

enum {
    WIRE_RETURN_TRAP_COUNT = 512,
    WIRE_RETURN_TRAP_SIZE = 16,
    WIRE_CODE_TRAP_LIMIT = 64,
    WIRE_CODE_TRAP_SIZE = 5,
    WIRE_STORAGE_SIZE = 1 << 30,
};

/* It is free while `slot` is 0. One without an activation only notes that the callee has returned, by freeing itself.
 */
struct wire_return_trap {
    uint64_t return_address; /* that it has replaced */
    uint64_t slot;
    uint64_t activation;
};

/* These follow a RESUME. The thread that was at the safe point pauses again when it reaches one that `pauses`. Others
 * wait there for a moment. The next pause takes all of them out. */
struct wire_code_trap {
    uint64_t address;
    uint8_t bytes[WIRE_CODE_TRAP_SIZE]; /* that belong there */
    uint8_t pauses;
    uint8_t reserved[2];
};

/* At wire_hello.resume_state. */
struct wire_resume_state {
    uint64_t storage; /* for activations and new locals; 0 until RESERVE has asked for it. The bridge hands it out. */
    uint64_t code_start, code_end; /* of all below */
    uint64_t return_traps;         /* trap N is at N * WIRE_RETURN_TRAP_SIZE from here */
    /* A frame that returns to one of these is called by ... */
    uint64_t continuation_return; /* ... the stand-in for an old frame, whose activation is at its stack pointer + 8 */
    uint64_t code_trap_return;    /* ... what a frame at a code trap seems to have called */
    uint64_t parked_return;       /* ... what a frame that has crashed seems to have called */
    struct wire_return_trap traps[WIRE_RETURN_TRAP_COUNT];
};

/* What to do with a statement of the set-up, which comes before the place where the call goes on. */
enum wire_step {
    WIRE_STEP_RUN = 1 << 0,
    WIRE_STEP_MERGE = 1 << 1,      /* only some parts of what it stores are to be kept */
    WIRE_STEP_SKIP_CALLS = 1 << 2, /* those parts that take a call are not among them */
};

/* Such a part, counted from the start of the statement's target. */
struct wire_merge {
    uint64_t statement;
    uint64_t first_bit, bit_count;
};

enum {
    WIRE_DESTROY_AT_RETURN = -1, /* it is destroyed when the function ends */
    WIRE_DESTROY_AT_RESUME = -2, /* or as the call goes on */
};

/* A C++ local that the new code doesn't have, but that is still to be destroyed. */
struct wire_removed_local {
    uint64_t address; /* 0 once it has been */
    uint64_t destructor;
    uint64_t count, stride;
    int64_t anchor; /* the slot of the local before it, just ahead of which it goes */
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

struct wire_activation {
    uint64_t code;          /* the continuation; with `jumps`, a place in the code of a frame that is still there */
    uint64_t stack;         /* where that frame, or else the frames that hold locals, end */
    uint64_t frame_address; /* the old frame's canonical one */
    uint64_t self;          /* where `this` is, or 0 */
    /* The registers that the caller counts on. Each is where the frame has saved it, or else still in its register; an
     * exception has lost those, and takes their `values` at the pause. With `jumps`, the values are the frame's own. */
    uint64_t saved_at[WIRE_REGISTER_COUNT], values[WIRE_REGISTER_COUNT];
    int32_t thread;
    uint32_t jumps;
    /* Places in the continuation, and the call there whose result is due. See graft_resume.h. */
    uint32_t point, call;
    uint32_t throw_point; /* where an exception from the callee goes on; 0 to let it pass */

    /* Arrays. */
    uint64_t slots; /* the address of each local */
    uint64_t removed, removed_count;
    struct wire_set_up set_up;
};
