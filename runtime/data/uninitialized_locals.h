/* Recognizes the garbage in a local pointer that the game has not set yet. */
#pragma once

#include "data/migration.h"

/* Whether the current region is a local, and this address in it can only be left over from an earlier call. */
bool is_uninitialized_local(const struct migration *migration, uint64_t address);
