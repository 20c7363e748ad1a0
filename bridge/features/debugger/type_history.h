/* Which types have changed their layout while the game has run, found by comparing each version of a unit with the one
 * before. That is done only when a debugger asks, and once for each generation. */
#pragma once

#include "binary/program/program.h"
#include "binary/types/reader.h"
#include "binary/types/type.h"

/* Zeroed at first. It holds no debug info, since a plugin's may go. */
struct type_history {
    unsigned generation;       /* the latest that has been compared */
    struct string_map changed; /* names of structs, unions, enums and their typedefs */
};

/* Compares the generations that have come since the last call. */
void type_history_update(struct type_history *history, struct program *program);
void type_history_deinit(struct type_history *history);

/* The newest type with this name, or null if the type has never changed. `file` is where it is declared, or null for
 * any. */
struct type *type_history_newest(const struct type_history *history, struct program *program, struct types *types,
                                 const char *name, const char *file);
