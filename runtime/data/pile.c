#include "data/pile.h"

#include <stdint.h>
#include <sys/mman.h>

enum {
    FIRST_CAPACITY = 1 << 16,
    HUGE_PAGE = 1 << 21
};

void *pile_add(struct pile *pile, size_t count, size_t size) {
    size_t needed = (pile->count + count) * size;
    if (needed > pile->capacity || !pile->items) {
        size_t capacity = pile->capacity ? pile->capacity : FIRST_CAPACITY;
        while (capacity < needed)
            capacity *= 4;
        void *items = pile->items ? mremap(pile->items, pile->capacity, capacity, MREMAP_MAYMOVE)
                                  : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (items == MAP_FAILED)
            return NULL;
        if (pile->items && capacity > HUGE_PAGE)
            madvise(items, capacity, MADV_HUGEPAGE);
        pile->items = items;
        pile->capacity = capacity;
    }
    pile->count += count;
    return (char *)pile->items + (pile->count - count) * size;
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

void pile_sort(struct pile *pile, size_t size) {
    uint64_t *heap = pile->items;
    size_t words = size / sizeof *heap;
    for (size_t i = pile->count / 2; i-- > 0;)
        sift_down(heap, i, pile->count, words);
    for (size_t end = pile->count; end-- > 1;) {
        swap(heap, &heap[end * words], words);
        sift_down(heap, 0, end, words);
    }
}

void pile_deinit(struct pile *pile) {
    if (pile->items)
        munmap(pile->items, pile->capacity);
    *pile = (struct pile){0};
}
