/* Memory straight from the kernel, and questions about the process's pages. Nothing here uses malloc() or takes a lock,
 * so it is safe in a signal handler and while other threads are paused. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Maps zeroed pages that take memory only once they are used. Null on failure. Keeps errno. munmap() gives them
 * back. */
void *memory_reserve(size_t size);
/* Like memory_reserve(), for a table that stays mostly empty, where a huge page would be a waste. */
void *memory_reserve_sparse(size_t size);
/* Enlarges what memory_reserve() has returned, and may move it. Null on failure, which leaves the memory as it was. */
void *memory_grow(void *memory, size_t size, size_t new_size);
/* Maps zeroed pages that the kernel won't merge with a neighbouring mapping of the game's. Null on failure. */
void *memory_map_apart(size_t size);

/* Whether the first and the last eight of these bytes can be read without a fault. */
bool memory_can_read(uint64_t address, size_t size);
/* Calls `visit` for each page of an anonymous mapping that has ever been used. A game may reserve terabytes. */
void memory_each_used_page(uint64_t start, uint64_t end, void (*visit)(void *user, uint64_t page), void *user);
