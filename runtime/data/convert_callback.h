/* The game's GRAFT_CONVERT() callbacks. */
#pragma once

#include "data/migration.h"

/* Runs the type's callback on one converted object, under a guard. Refuses if the callback crashes. */
void convert_callback_run(struct migration *migration, const struct wire_type *type, uint64_t to, uint64_t from);
