/* AddressSanitizer ends a game that frees with free() what came from new, or with delete what came from new[]. So a
 * migration has to allocate and free as the game did. Without it, all of these are malloc() underneath. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* If AddressSanitizer knows `model` to be from new or new[], allocates *block with the same, and returns true. */
bool sanitizer_new_like(const void *model, size_t size, size_t alignment, void **block);
/* free(), delete or delete[], whichever fits. */
void sanitizer_free(void *block);
