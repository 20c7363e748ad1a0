/* The bridge's end of the socket to the runtime. */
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
    /* The runtime has said hello. */
    void (*connected)(void *user);
    void (*message)(void *user, uint32_t kind, const void *body, size_t size);
    /* The connection has ended, or could not be made use of: then `reason` says why. */
    void (*lost)(void *user, const char *reason);
};

/* Waits on a socket for one game, or connects to that of a game that runs. Null, with the reason in errno. */
struct game *game_listen(uv_loop_t *loop, const char *path, struct game_hooks hooks);
struct game *game_connect(uv_loop_t *loop, const char *path, struct game_hooks hooks);
/* Accepts null. Not from within a hook. */
void game_destroy(struct game *game);
/* Handles what has arrived, without waiting for the loop. */
void game_drain(struct game *game);

/* Queues a message. Does nothing if the game has gone. */
void game_send(struct game *game, enum wire_kind kind, const void *body, size_t size);
/* Reads the game's memory, also while a debugger has it stopped. False unless all of it is mapped. */
bool game_read(struct game *game, uint64_t address, void *bytes, size_t size);
/* Writes it at once, whatever its protection. For what is safe while the game runs, or while a debugger holds it. */
bool game_write(struct game *game, uint64_t address, const void *bytes, size_t size);
/* Makes the commit's writes at once and in order, while the game runs. Stops at the first that fails. */
bool game_apply_now(struct game *game, const struct commit *commit);
/* Writes the pages that pages_write() has changed. */
void game_write_pages(struct game *game, struct pages *pages);
/* game_read() for code that only looks at the game. It lasts as long as `game`. */
const struct target_memory *game_memory(struct game *game);
const struct wire_hello *game_hello(const struct game *game);
