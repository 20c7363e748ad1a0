/* The step of a migration that looks for objects which the game reaches only through casts. */
#pragma once

#include "data/migration.h"

/* Refuses if no variable or block leads to a changed type, yet raw memory may hold objects of it. */
void check_cast_only_types(struct migration *migration);
