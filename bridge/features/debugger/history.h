/* Which types have changed their layout while the game has run, found by comparing each version of a unit with the one
 * before. That is done only when a debugger asks, and once for each generation. */
#pragma once

#include "binary/program/program.h"
#include "binary/types/reader.h"
#include "binary/types/type.h"

/* Zeroed at first. It holds no debug info, since a plugin's may go. */
struct history {
    unsigned generation;       /* up to which it has looked */
    struct string_map changed; /* names of structs, unions, enums and their typedefs */
};

void history_update(struct history *history, struct program *program);
void history_deinit(struct history *history);

/* The newest type of that name if it has ever changed; otherwise null. `file` declares it, and may be null. */
struct type *history_newest(const struct history *history, struct program *program, struct types *types,
                            const char *name, const char *file);
