/* AddressSanitizer ends a game that calls free() on a block from new, or delete on a block from new[]. So a migration
 * has to allocate and free in the way that the game did. Without the sanitizer, all of these are malloc() and free()
 * underneath. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* If AddressSanitizer knows `model` to come from new or new[], allocates *block with the same operator and returns
 * true. */
bool sanitizer_new_like(const void *model, size_t size, size_t alignment, void **block);
/* free(), delete or delete[], whichever fits. */
void sanitizer_free(void *block);
