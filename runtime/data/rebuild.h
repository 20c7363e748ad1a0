/* The step of a migration that builds the new copies. */
#pragma once

#include "data/migration.h"

/* Builds a new copy of each region whose type changes, and lists the other regions in the inventory as kept. */
void rebuild(struct migration *migration);
