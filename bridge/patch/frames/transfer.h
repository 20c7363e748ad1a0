/* A transfer moves one running call from the code that it is in to other code, at a resume point that both have.
 * Planning it pairs the locals, decides what of the set-up runs, and gives the call a new activation. Nothing changes
 * in the game until the writes of transfer_write() are committed. */
#pragma once

#include "patch/commit.h"
#include "patch/frames/activation.h"
#include "patch/frames/continuation.h"
#include "patch/frames/pairing.h"

/* The code to go on in. Without a continuation, it is the code of a frame that is still on the stack: the call's first,
 * or its current one. */
struct destination_code {
    struct definition *function;
    struct syntax *syntax;
    const struct continuation *continuation;
};

struct transfer_request {
    struct program *program;
    const struct target_memory *memory;
    const struct running_call *call;
    struct activation *previous; /* null at the call's first edit */
    struct definition *function; /* the code that the call is in, or is about to enter */
    struct syntax *syntax;
    struct point point;
    int32_t crashed_in; /* the statement that crashed, whose loop iteration is left; or NONE */
    struct destination_code destination;
    const struct pairing *pairing;
    const struct answer *destructors; /* the answer to QUESTION_DESTRUCTORS about `syntax`, or null */
    unsigned generation;
    /* Whether a frame of `size` bytes fits on a thread's stack below `address`. See game/stack_room.h. */
    bool (*make_stack_room)(void *user, uint64_t address, uint64_t size);
    void *user;
};

enum transfer_outcome {
    TRANSFER_READY,
    TRANSFER_NEEDS_DESTRUCTORS,
    TRANSFER_IMPOSSIBLE,
};

struct transfer {
    enum transfer_outcome outcome;
    char *obstacle; /* why it is impossible, as a clause for the user */
    struct location location;
    const struct running_call *call;
    struct activation *previous, *next; /* it owns `next`, until the caller takes that and sets null */
    bool changes_type;                  /* a local that is kept gets another type, and needs a migration */
    bool stays;                         /* the call only jumps within its frame, and keeps its activation */

    /* Private. */
    struct local_place *old_places;
    int32_t *partners;
    bool *has_slot;
};
DEFINE_LIST(transfer_list, struct transfer *);

/* For a destination without a continuation: the address at which its code goes on from a point. Otherwise 0. */
uint64_t transfer_jump_address(const struct transfer_request *request, struct point point);

/* Never null: see its `outcome`. */
struct transfer *transfer_create(const struct transfer_request *request);
void transfer_destroy(struct transfer *self);
/* Appends the locals that the call keeps. A migration may give them other addresses. */
void transfer_list_locals(struct transfer *transfer, struct resumed_local_list *locals);
/* Adds the writes that make the call enter its new activation. False if there is no storage left, or no return trap. */
bool transfer_write(struct transfer *transfer, struct running_calls *calls, const struct target_memory *memory,
                    struct storage *storage, struct commit *commit);

/* Makes the outcome TRANSFER_IMPOSSIBLE, and takes over `clause`. Only the first reason is kept. */
void transfer_rule_out(struct transfer *transfer, const struct syntax *syntax, uint32_t offset, char *clause);
