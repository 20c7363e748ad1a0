/* Growing arrays for a migration's own use. They live in mapped memory, so that the heap which the migration is
 * examining stays as it is.
 *
 * A refusal leaves a step by longjmp(), with no chance to clean up. So a struct scratch keeps track of the memory of
 * all arrays, and frees it in one go. A zeroed array is empty, and so is a zeroed struct scratch. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SCRATCH_ARRAY_LIMIT = 40
};

struct scratch {
    struct {
        void *start; /* null in a free entry */
        size_t size;
    } mappings[SCRATCH_ARRAY_LIMIT];
};

struct array {
    void *items;
    size_t count, capacity;
};

/* An array of a given type. `raw` is the same array, for the functions below. */
#define ARRAY_OF(type)                                                                                                 \
    union {                                                                                                            \
        struct array raw;                                                                                              \
        struct {                                                                                                       \
            __typeof__(type) *items;                                                                                   \
            size_t count, capacity;                                                                                    \
        };                                                                                                             \
    }

/* Makes room for `count` more items of `size` bytes. The items may move. False if there is no memory. */
bool array_reserve(struct scratch *scratch, struct array *array, size_t count, size_t size);
/* Adds `count` items, which are zeroed unless their place was used before. Returns the first, or null if there is no
 * memory. */
void *array_add(struct scratch *scratch, struct array *array, size_t count, size_t size);
#define ARRAY_ADD(scratch, array, count)                                                                               \
    ((__typeof__((array)->items))array_add(scratch, &(array)->raw, count, sizeof *(array)->items))
/* Sorts items by their first member, which must be a uint64_t. Unlike qsort(), this allocates nothing. */
void array_sort(struct array *array, size_t size);
#define ARRAY_SORT(array) array_sort(&(array)->raw, sizeof *(array)->items)
/* Frees one array early, and leaves it empty. */
void array_deinit(struct scratch *scratch, struct array *array);
/* Frees all arrays. */
void scratch_deinit(struct scratch *scratch);

/* Finds the row whose first member, a uint64_t, equals `key`. The rows are sorted by that member. Null if there is
 * none. */
const void *find_sorted(const void *rows, size_t count, size_t size, uint64_t key);
