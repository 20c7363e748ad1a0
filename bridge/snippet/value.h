/* Prints a value of the game by its type, as C would initialize it. */
#pragma once

#include "game/game.h"
#include "program/program.h"
#include "program/type.h"

/* The caller frees the text. Long arrays and deep nesting are cut short. */
char *value_describe(struct program *program, struct game *game, const struct type *type, uint64_t address);
