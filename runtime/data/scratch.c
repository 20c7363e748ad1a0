/* Each array is one mapping, which grows by a factor of four. The sort is a heapsort. */
#include "data/scratch.h"

#include "system/memory.h"

#include <sys/mman.h>

enum {
    FIRST_SIZE = 1 << 16
};

/* Null finds a free entry. Returns SCRATCH_ARRAY_LIMIT if there is no such entry. */
static size_t find_mapping(const struct scratch *scratch, const void *start) {
    size_t i = 0;
    while (i < SCRATCH_ARRAY_LIMIT && scratch->mappings[i].start != start)
        i++;
    return i;
}

bool array_reserve(struct scratch *scratch, struct array *array, size_t count, size_t size) {
    if (array->items && array->count + count <= array->capacity)
        return true;
    size_t i = find_mapping(scratch, array->items);
    if (i == SCRATCH_ARRAY_LIMIT)
        return false;
    size_t old_size = scratch->mappings[i].size, new_size = array->items ? old_size : FIRST_SIZE;
    while (new_size < (array->count + count) * size)
        new_size *= 4;
    void *items = array->items ? memory_grow(array->items, old_size, new_size) : memory_reserve(new_size);
    if (!items)
        return false;
    scratch->mappings[i].start = array->items = items;
    scratch->mappings[i].size = new_size;
    array->capacity = new_size / size;
    return true;
}

void *array_add(struct scratch *scratch, struct array *array, size_t count, size_t size) {
    if (!array_reserve(scratch, array, count, size))
        return NULL;
    array->count += count;
    return (char *)array->items + (array->count - count) * size;
}

void array_deinit(struct scratch *scratch, struct array *array) {
    if (array->items) {
        size_t i = find_mapping(scratch, array->items);
        munmap(array->items, scratch->mappings[i].size);
        scratch->mappings[i].start = NULL;
    }
    *array = (struct array){0};
}

void scratch_deinit(struct scratch *scratch) {
    for (size_t i = 0; i < SCRATCH_ARRAY_LIMIT; i++)
        array_deinit(scratch, &(struct array){.items = scratch->mappings[i].start});
}

static void swap(uint64_t *a, uint64_t *b, size_t words) {
    for (size_t i = 0; i < words; i++) {
        uint64_t kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

static void sift_down(uint64_t *heap, size_t parent, size_t count, size_t words) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && heap[(child + 1) * words] > heap[child * words])
            child++;
        if (heap[parent * words] >= heap[child * words])
            return;
        swap(&heap[parent * words], &heap[child * words], words);
    }
}

void array_sort(struct array *array, size_t size) {
    uint64_t *heap = array->items;
    size_t words = size / sizeof *heap;
    for (size_t i = array->count / 2; i-- > 0;)
        sift_down(heap, i, array->count, words);
    for (size_t end = array->count; end-- > 1;) {
        swap(heap, &heap[end * words], words);
        sift_down(heap, 0, end, words);
    }
}

const void *find_sorted(const void *rows, size_t count, size_t size, uint64_t key) {
    const uint64_t *row = rows;
    size_t words = size / sizeof *row;
    if (!count)
        return NULL;
    for (; count > 1; count -= count / 2)
        row += row[count / 2 * words] <= key ? count / 2 * words : 0;
    return *row == key ? row : NULL;
}
