/* What the function that allocated a block says about the block's type. This is evidence, not proof. */
#pragma once

#include "data/plan.h"
#include "data/regions.h"
#include "wire/migration.h"

/* The index of the site that holds this return address, or 0 for code that the plan doesn't list. */
uint32_t site_at(const struct plan *plan, uint64_t address);
/* Whether the allocating function has a local or a result that points at this type. */
bool site_mentions(const struct plan *plan, const struct region *block, const struct wire_type *type);
/* False if the function allocates for its own use, and its unit doesn't define this changed type. */
bool site_allows(const struct plan *plan, const struct region *block, const struct wire_type *type);
/* Whether the function has a pointer to another struct of exactly the block's size. */
bool site_suggests_other(const struct plan *plan, const struct region *block, const struct wire_type *type);
