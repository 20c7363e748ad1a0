/* The bridge's end of the socket to the runtime. */
#pragma once

#include "wire/wire.h"

#include <stdbool.h>
#include <stddef.h>

struct game;

/* Queues a message. Does nothing if the game has gone. */
void game_send(struct game *game, enum wire_kind kind, const void *body, size_t size);
/* Reads the game's memory, also while a debugger has it stopped. False unless all of it is mapped. */
bool game_read(struct game *game, uint64_t address, void *bytes, size_t size);
/* Writes it at once, whatever its protection. For what is safe while the game runs, or while a debugger holds it. */
bool game_write(struct game *game, uint64_t address, const void *bytes, size_t size);
const struct wire_hello *game_hello(const struct game *game);
