/* The bridge's connection to a running game: messages to and from Graft's runtime inside it, and the game's memory.
 *
 * This folder is the bridge's only way to the game's process. Its .c files serve a game on the same machine, over a
 * Unix socket; a game elsewhere would take other files behind the same headers. */
#pragma once

#include "binary/pages.h"
#include "game/process.h"
#include "patch/commit.h"
#include "wire/wire.h"

#include <stdbool.h>
#include <stddef.h>
#include <uv.h>

struct game;

struct game_hooks {
    void *user;
    /* The runtime has sent its first message, so game_hello() can be used. */
    void (*connected)(void *user);
    void (*message)(void *user, uint32_t kind, const void *body, size_t size);
    /* The connection has ended. `reason` is null, unless the bridge has ended it because it can't use it. */
    void (*lost)(void *user, const char *reason);
};

/* The first waits on a socket for one game. The second connects to the socket of a game that already runs. Both return
 * null on failure, with the reason in errno. */
struct game *game_listen(uv_loop_t *loop, const char *path, struct game_hooks hooks);
struct game *game_connect(uv_loop_t *loop, const char *path, struct game_hooks hooks);
/* Accepts null. Don't call it from within a hook. */
void game_destroy(struct game *game);
/* Handles the messages that have arrived, without waiting for the loop. */
void game_drain(struct game *game);

/* Queues a message. Does nothing if the game has gone. */
void game_send(struct game *game, enum wire_kind kind, const void *body, size_t size);
/* Reads the game's memory, also while a debugger has it stopped. False unless the whole range is mapped. */
bool game_read(struct game *game, uint64_t address, void *bytes, size_t size);
/* Writes the game's memory at once, whatever its protection. Nothing is paused, so the write must be safe while the
 * game runs, or a debugger must have it stopped. */
bool game_write(struct game *game, uint64_t address, const void *bytes, size_t size);
/* Makes the commit's writes at once and in order, while the game runs. Stops at the first that fails. */
bool game_apply_now(struct game *game, const struct commit *commit);
/* Writes the pages that pages_write() has changed. */
void game_write_pages(struct game *game, struct pages *pages);
/* game_read() for code that only looks at the game. It lasts as long as `game`. */
const struct target_memory *game_memory(struct game *game);
/* The runtime's first message, with the game's process id and the addresses of the runtime's state. */
const struct wire_hello *game_hello(const struct game *game);
