/* Tells the runtime what lies right after a variable, where the debug info doesn't say. A pointer to that address is
 * either one past the variable's end, or points at the neighbour. Only the first kind may follow the variable when it
 * moves. */
#pragma once

#include "binary/program/program.h"
#include "wire/migration.h"

/* Sets `neighbour_size`, `may_precede_text` and `character_size` in `wire`, which is the variable's root. */
void adjacent_object_describe(struct program *program, const struct identity *variable, struct wire_root *wire);
