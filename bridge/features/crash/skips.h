/* The calls that are being skipped. A function is redirected to one of the runtime's stand-ins. A guarded call is in
 * the runtime's own table, which the verdict has it add to; the entry here mirrors that. */
#pragma once

#include "features/crash/choice.h"
#include "patch/commit.h"

struct skip {
    struct skipped_call call;  /* first, so that a skipped call can be cast to its skip */
    struct identity *function; /* null for a guarded call */
    uint64_t guarded;          /* the guard's function */
    bool expiring;             /* the commit that is under way brings it back */
    bool attempted;            /* the game had made the call again when that commit was prepared */
};

struct skips {
    struct game *game;
    struct skipped_call_list all; /* each is the start of a struct skip */
    unsigned last_id;
};

/* The skip of the call that `choice` leaves, for whichever object, or null. */
struct skip *skips_find(const struct skips *skips, const struct choice *choice);
/* Whether a crash with this choice has its guarded call skipped for all objects. */
bool skips_would_widen(const struct scene *scene, const struct choice *choice);
/* Returns the new skip, for the caller to describe. */
struct skip *skips_add(struct skips *skips, const struct scene *scene, const struct choice *choice);

/* Has the game make the call again, at once. */
void skips_lift(struct skips *skips, const struct skip *skip);
/* Adds the writes that bring all functions back, and marks every skip as expiring. */
void skips_prepare_reload(struct skips *skips, struct commit *commit);
/* Forgets a skip without touching the game. */
void skips_remove(struct skips *skips, struct skip *skip);
/* Lifts all that an earlier bridge has left in the game. */
void skips_lift_inherited(struct skips *skips, struct program *program);
void skips_deinit(struct skips *skips);
