/* The bridge's side of the messages that get a change into the game: load a generation, pause, and then commit or go
 * on. wire/wire.h shows their order. One change is exchanged at a time, and a late answer to an earlier one is dropped.
 */
#pragma once

#include "game/game.h"
#include "patch/commit.h"
#include "patch/snapshot.h"

struct exchange_hooks {
    void *user;
    /* `error` is the dynamic linker's message if the load has failed, and otherwise null. */
    void (*loaded)(void *user, uint64_t bias, const char *error);
    /* The game stands still until exchange_resume(), exchange_prepare() or exchange_commit(). */
    void (*paused)(void *user, const struct wire_paused *pause, const struct wire_thread *threads);
    /* `report` is the migration's. */
    void (*committed)(void *user, const struct wire_committed *result, const void *report, size_t size);
    /* The game had stopped waiting for the answer to its pause. */
    void (*missed)(void *user);
};

struct exchange;

struct exchange *exchange_create(struct game *game);
void exchange_destroy(struct exchange *exchange);
/* Returns false if the message is of no concern to an exchange. */
bool exchange_receive(struct exchange *exchange, uint32_t kind, const void *body, size_t size);
/* How many commits have gone in, those of earlier bridges too. */
uint32_t exchange_commit_count(const struct exchange *exchange);

void exchange_begin(struct exchange *exchange, struct exchange_hooks hooks);
/* Lets the game go on, and has it unload a generation that was not committed. Does nothing unless one has begun. */
void exchange_end(struct exchange *exchange);

void exchange_load(struct exchange *exchange, const char *path);
/* Asks for a pause at the safe point, or `now` wherever the threads are. It replaces an earlier request. */
void exchange_pause(struct exchange *exchange, bool now);
/* The number by which the game knows the latest pause. */
uint32_t exchange_pause_serial(const struct exchange *exchange);

/* Lets the game go on. Unless `return_slot` is 0, it pauses again at the return through that slot. */
void exchange_resume(struct exchange *exchange, uint64_t return_slot);
/* Lets it go on with these traps set. With `pauses`, it pauses again when the thread at the safe point is at one. */
void exchange_resume_with_traps(struct exchange *exchange, const struct wire_code_trap_list *traps, bool pauses);
/* Has the game run its graft_before_reload() callbacks, and then pause again. */
void exchange_prepare(struct exchange *exchange);
/* Whether one message can hold the commit. */
bool exchange_can_commit(const struct commit *commit);
void exchange_commit(struct exchange *exchange, const struct commit *commit);
