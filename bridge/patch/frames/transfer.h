/* Plans how one call goes from the code that it runs to other code, at a point that both have. */
#pragma once

#include "patch/commit.h"
#include "patch/frames/activation.h"
#include "patch/frames/continuation.h"
#include "patch/frames/pairing.h"

/* The code to go on in. Without a continuation, it is that of a frame which is still there: the call's first, or its
 * own.
 */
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
    struct definition *function; /* and the code that the call is in, or is about to enter */
    struct syntax *syntax;
    struct point point;
    int32_t crashed_in; /* the statement, whose pass is left; or NONE */
    struct destination_code destination;
    const struct pairing *pairing;
    const struct answer *destructors; /* of `syntax`; null if they have not been asked for */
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
    char *obstacle; /* a clause, */
    struct location location;
    const struct running_call *call;
    struct activation *previous, *next; /* the second is its own, until the taker zeroes it */
    bool changes_type;                  /* of a local that is kept */
    bool stays;                         /* in its own frame, with its activation */

    /* Private. */
    struct local_place *old_places;
    int32_t *partners;
    bool *has_slot;
};
DEFINE_LIST(transfer_list, struct transfer *);

/* Where the destination's code goes on from a point, if it has no continuation. Otherwise 0. */
uint64_t transfer_jump_address(const struct transfer_request *request, struct point point);

struct transfer *transfer_create(const struct transfer_request *request);
void transfer_destroy(struct transfer *self);
/* Appends a struct resumed_local for each that is kept. A migration may give them other addresses. */
void transfer_list_locals(struct transfer *transfer, struct resumed_local_list *held);
/* Adds its writes. False if there is no room, or no return trap. */
bool transfer_write(struct transfer *transfer, struct running_calls *calls, const struct target_memory *memory,
                    struct storage *storage, struct commit *commit);

/* Takes over the clause. The first is kept. */
void transfer_rule_out(struct transfer *transfer, const struct syntax *syntax, uint32_t offset, char *clause);
