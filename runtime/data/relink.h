/* The step of a migration that updates the pointers outside the rebuilt regions. The new values are only noted, in
 * migration->updates. */
#pragma once

#include "data/migration.h"

/* Covers stacks, libraries' variables, the kept regions and the views. */
void relink(struct migration *migration);
/* Covers the blocks that nothing points at. They are most likely leaked, so they are never a reason to refuse, and what
 * they point at doesn't count as reached. */
void relink_unreached(struct migration *migration);
/* Covers a removed member, which stays behind in the old object until it is destroyed. */
void relink_removed(struct migration *migration, const struct wire_type *type, uint64_t start);
