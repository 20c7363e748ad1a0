/* The sanitizer keeps the stack of each allocation, whose top frame is in the operator that was called. */
#include "data/sanitizer.h"

#include <stdint.h>
#include <stdlib.h>

#define IMPORTED(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))

size_t allocation_stack(const void *block, void **frames, size_t count, int *thread) IMPORTED("__asan_get_alloc_stack");
void *new_one(size_t size) IMPORTED("_Znwm");
void *new_array(size_t size) IMPORTED("_Znam");
void *try_one(size_t size, const void *nothrow) IMPORTED("_ZnwmRKSt9nothrow_t");
void *try_array(size_t size, const void *nothrow) IMPORTED("_ZnamRKSt9nothrow_t");
void *new_aligned_one(size_t size, size_t alignment) IMPORTED("_ZnwmSt11align_val_t");
void *new_aligned_array(size_t size, size_t alignment) IMPORTED("_ZnamSt11align_val_t");
void *try_aligned_one(size_t size, size_t alignment, const void *nothrow)
    IMPORTED("_ZnwmSt11align_val_tRKSt9nothrow_t");
void *try_aligned_array(size_t size, size_t alignment, const void *nothrow)
    IMPORTED("_ZnamSt11align_val_tRKSt9nothrow_t");
void delete_one(void *block) IMPORTED("_ZdlPv");
void delete_array(void *block) IMPORTED("_ZdaPv");

enum {
    OPERATOR_SIZE_LIMIT = 1024
};

struct maker {
    void *code; /* null if it is no operator */
    bool is_array, is_aligned;
};

static struct maker maker_of(const void *block) {
    void *frame = NULL;
    struct maker found = {0};
    if (!allocation_stack || !allocation_stack(block, &frame, 1, &(int){0}))
        return found;
    const struct maker makers[] = {
        {(void *)new_one, false, false},        {(void *)new_array, true, false},
        {(void *)try_one, false, false},        {(void *)try_array, true, false},
        {(void *)new_aligned_one, false, true}, {(void *)new_aligned_array, true, true},
        {(void *)try_aligned_one, false, true}, {(void *)try_aligned_array, true, true},
    };
    uintptr_t nearest = OPERATOR_SIZE_LIMIT;
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        uintptr_t distance = (uintptr_t)frame - (uintptr_t)makers[i].code;
        if (distance < nearest) {
            nearest = distance;
            found = makers[i];
        }
    }
    return found;
}

bool sanitizer_new_like(const void *model, size_t size, size_t alignment, void **block) {
    static const char nothrow;
    struct maker maker = maker_of(model);
    if (!maker.code)
        return false;
    if (alignment > _Alignof(max_align_t))
        *block = (maker.is_array ? try_aligned_array : try_aligned_one)(size, alignment, &nothrow);
    else
        *block = (maker.is_array ? try_array : try_one)(size, &nothrow);
    return true;
}

/* An over-aligned block stays allocated: delete must be told its alignment, which the sanitizer keeps to itself. */
void sanitizer_free(void *block) {
    struct maker maker = maker_of(block);
    if (!maker.code)
        free(block);
    else if (!maker.is_aligned)
        (maker.is_array ? delete_array : delete_one)(block);
}
