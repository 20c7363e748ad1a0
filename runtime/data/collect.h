/* The step of a migration that lists the regions. */
#pragma once

#include "data/migration.h"

/* Fills in the inventory's regions and candidates, and marks which mappings are heaps and stacks. */
void collect(struct migration *migration);
