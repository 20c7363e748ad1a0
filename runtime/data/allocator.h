/* What the wrappers of malloc() and its kin offer to a migration. */
#pragma once

#include "data/shadow.h"

/* Whether the shadow knows the game's blocks. Not if the executable brings its own malloc(). */
bool allocator_is_tracked(void);
/* A block that the game can free as it would `model`, recorded as if it came from `origin`. Null if there is no memory.
 */
void *allocator_allocate(const void *model, size_t size, size_t alignment, uint64_t origin);
/* Whether a sanitizer knows the address to be outside every live block. */
bool allocator_is_poisoned(uint64_t address);
/* Brackets code that holds a lock which a migration needs, so that the thread isn't paused there. */
void allocator_set_busy(bool busy);
