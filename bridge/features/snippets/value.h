/* Writes out a value in the game by its type, much as an initializer would have it. Long values are cut short. */
#pragma once

#include "binary/program/program.h"
#include "game/game.h"

/* `shape` is a variable that points at the value's type. The caller frees the result. */
char *value_describe(struct program *program, struct game *game, Dwarf_Die *shape, uint64_t address);
