/* What lies right after a variable, where the debug info doesn't say. A pointer to there is one past the variable's
 * end, or leads to that neighbour, and only the first may follow the variable. */
#pragma once

#include "binary/program/program.h"
#include "wire/migration.h"

/* Fills in what `row`, the root of this variable, says of its neighbour. */
void adjacent_object_describe(struct program *program, const struct identity *variable, struct wire_root *row);
