/* The step of a migration that learns the types of the blocks from malloc(). */
#pragma once

#include "data/migration.h"

/* Gives a type to each block that typed pointers lead to, and fills in the inventory's views and vectors. */
void discover(struct migration *migration);
