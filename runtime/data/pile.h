/* A growing array in mapped memory. A migration works in piles, so that the heap it is studying stays as it is. A
 * zeroed pile is empty. */
#pragma once

#include <stddef.h>

struct pile {
    void *items;
    size_t count;
    size_t capacity; /* in bytes */
};

/* Adds `count` items of `size` bytes, zeroed unless their place was used before. Null if there is no memory. Earlier
 * items may move. */
void *pile_add(struct pile *pile, size_t count, size_t size);
/* Sorts items that begin with a uint64_t by it. Unlike qsort(), it allocates nothing. */
void pile_sort(struct pile *pile, size_t size);
void pile_deinit(struct pile *pile);
