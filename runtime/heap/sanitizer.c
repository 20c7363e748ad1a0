/* Finds out which operator allocated a block. AddressSanitizer records the call stack of each allocation, and its top
 * frame lies in that operator. */
#include "heap/sanitizer.h"

#include "system/sanitizers.h"

#include <stdint.h>
#include <stdlib.h>

#define IMPORTED(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))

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

struct new_operator {
    void *code; /* null if the block is not from an operator new */
    bool is_array, is_aligned;
};

static struct new_operator operator_of(const void *block) {
    void *frame = NULL;
    struct new_operator found = {0};
    if (!__asan_get_alloc_stack || !__asan_get_alloc_stack(block, &frame, 1, &(int){0}))
        return found;
    const struct new_operator operators[] = {
        {(void *)new_one, false, false},        {(void *)new_array, true, false},
        {(void *)try_one, false, false},        {(void *)try_array, true, false},
        {(void *)new_aligned_one, false, true}, {(void *)new_aligned_array, true, true},
        {(void *)try_aligned_one, false, true}, {(void *)try_aligned_array, true, true},
    };
    uintptr_t nearest = OPERATOR_SIZE_LIMIT;
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        uintptr_t distance = (uintptr_t)frame - (uintptr_t)operators[i].code;
        if (distance < nearest) {
            nearest = distance;
            found = operators[i];
        }
    }
    return found;
}

bool sanitizer_new_like(const void *model, size_t size, size_t alignment, void **block) {
    static const char nothrow;
    struct new_operator used = operator_of(model);
    if (!used.code)
        return false;
    if (alignment > _Alignof(max_align_t))
        *block = (used.is_array ? try_aligned_array : try_aligned_one)(size, alignment, &nothrow);
    else
        *block = (used.is_array ? try_array : try_one)(size, &nothrow);
    return true;
}

/* An over-aligned block stays allocated: delete must be told its alignment, which the sanitizer keeps to itself. */
void sanitizer_free(void *block) {
    struct new_operator used = operator_of(block);
    if (!used.code)
        free(block);
    else if (!used.is_aligned)
        (used.is_array ? delete_array : delete_one)(block);
}
