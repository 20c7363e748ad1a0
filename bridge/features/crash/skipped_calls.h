/* The calls that are skipped because they have crashed, until a reload or the user brings them back.
 *
 * A void function is skipped by redirecting its entry to one of the runtime's stubs, which notes the attempt and
 * returns. A guarded call is skipped by graft_guard() itself, from a table in the runtime. The runtime adds to that
 * table when it leaves the guard, and the entry here only mirrors it. */
#pragma once

#include "features/crash/action.h"
#include "patch/commit.h"

struct skip {
    struct skipped_call call;  /* first, so that a skipped call can be cast to its skip */
    struct identity *function; /* null for a guarded call */
    uint64_t guarded;          /* for a guarded call, the address of the function */
    bool expiring;             /* the commit that is under way brings it back */
    bool attempted;            /* the game had made the call again when that commit was prepared */
};

struct skip_table {
    struct game *game;
    struct skipped_call_list all; /* each is the start of a struct skip */
    unsigned last_id;
};

/* The skip of the call that `action` cuts short, for whichever object, or null. */
struct skip *skips_find(const struct skip_table *skips, const struct crash_action *action);
/* Whether the guarded call is skipped for all objects after this crash, because it has now crashed for two. */
bool skips_cover_all_objects(const struct crash_context *crash, const struct crash_action *action);
/* Returns the new skip, for the caller to describe. */
struct skip *skips_add(struct skip_table *skips, const struct crash_context *crash, const struct crash_action *action);

/* Has the game make the call again, at once. */
void skips_lift(struct skip_table *skips, const struct skip *skip);
/* Adds the writes that bring all functions back, and marks every skip as expiring. */
void skips_prepare_reload(struct skip_table *skips, struct commit *commit);
/* Forgets a skip without touching the game. */
void skips_remove(struct skip_table *skips, struct skip *skip);
/* Lifts all the skips that an earlier bridge has left in the game. */
void skips_lift_inherited(struct skip_table *skips, struct program *program);
void skips_deinit(struct skip_table *skips);
