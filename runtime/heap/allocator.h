/* What the runtime knows of the game's heap, from its wrappers of malloc() and its relatives. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the shadow knows all of the game's blocks. It doesn't if the executable brings its own malloc(). */
bool allocator_is_tracked(void);
/* Whether a block from malloc() is known to start there. */
bool allocator_has_block(uint64_t start);
/* Whether a sanitizer knows the address to be outside every live block. */
bool allocator_is_poisoned(uint64_t address);

/* Allocates a block that the game can free as it would free `model`, and records it with this origin. Null if there is
 * no memory. */
void *allocator_allocate(const void *model, size_t size, size_t alignment, uint64_t origin);
/* If a block of exactly this size starts there, it counts from now on as allocated by the code at `site`. */
void allocator_set_site(uint64_t start, uint64_t size, uint64_t site);

/* Whether the calling thread is inside the allocator. Such a thread can't be paused for a migration, nor recovered from
 * a crash. Safe in a signal handler. */
bool allocator_is_busy(void);
/* Brackets other code that holds a lock which a migration needs, so that the thread isn't paused there. */
void allocator_set_busy(bool busy);
