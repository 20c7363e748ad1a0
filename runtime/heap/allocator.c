/* Wraps malloc() and its relatives, to record each block's size and call site in the shadow. The runtime is loaded
 * ahead of libc, so these definitions win, and each passes the call on to the allocator that would have had it. A
 * sanitizer's malloc() wins over these, but offers hooks instead. The hooks don't tell the call site. */
#include "heap/allocator.h"

#include "heap/sanitizer.h"
#include "heap/shadow.h"
#include "system/library.h"
#include "system/machine.h"
#include "system/sanitizers.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#define CALLER ((uint64_t)__builtin_return_address(0))

static struct {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*valloc)(size_t);
    /* Smaller requests are raised to this, if the allocator would pack them closer than the shadow's granule. */
    size_t smallest;
} next;

static bool recording, tracked;
static size_t fast_path_limit; /* requests from 1 byte up to this need no padding and only one entry */
/* Nonzero while the thread is inside a wrapper. malloc() keeps the requested size here, which saves it a register. */
static _Thread_local volatile size_t inside;

bool allocator_is_busy(void) {
    return inside;
}

bool allocator_has_block(uint64_t start) {
    struct block block;
    return shadow_find(start, &block);
}

void allocator_set_site(uint64_t start, uint64_t size, uint64_t site) {
    struct block block;
    if (shadow_find(start, &block) && block.size == size)
        shadow_record(start, size, site);
}

void allocator_set_busy(bool busy) {
    atomic_signal_fence(memory_order_seq_cst);
    inside = busy;
    atomic_signal_fence(memory_order_seq_cst);
}

static void hook_allocated(const volatile void *block, size_t size) {
    shadow_record((uint64_t)block, size, ORIGIN_UNKNOWN);
}

static void hook_freed(const volatile void *block) {
    shadow_erase((uint64_t)block);
}

static size_t smallest_request(void) {
    size_t (*usable_size)(void *) = (size_t(*)(void *))dlsym(RTLD_NEXT, "malloc_usable_size");
    void *probe = next.malloc(1);
    bool roomy = probe && usable_size(probe) >= SHADOW_GRANULE - sizeof(size_t);
    next.free(probe);
    return roomy ? 0 : SHADOW_GRANULE;
}

/* Finds the real functions at the first allocation, before there are other threads. dlsym() may allocate, and copes
 * with a failure, so a recursive call returns false. */
static __attribute__((noinline, cold)) bool start(void) {
    static bool begun, done;
    if (begun)
        return done;
    begun = true;
    next.malloc = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    next.free = (void (*)(void *))dlsym(RTLD_NEXT, "free");
    next.calloc = (void *(*)(size_t, size_t))dlsym(RTLD_NEXT, "calloc");
    next.realloc = (void *(*)(void *, size_t))dlsym(RTLD_NEXT, "realloc");
    next.memalign = (void *(*)(size_t, size_t))dlsym(RTLD_NEXT, "memalign");
    next.aligned_alloc = (void *(*)(size_t, size_t))dlsym(RTLD_NEXT, "aligned_alloc");
    next.posix_memalign = (int (*)(void **, size_t, size_t))dlsym(RTLD_NEXT, "posix_memalign");
    next.valloc = (void *(*)(size_t))dlsym(RTLD_NEXT, "valloc");
    if (!__sanitizer_install_malloc_and_free_hooks)
        next.smallest = smallest_request();
    recording = shadow_init();
    fast_path_limit = recording && !next.smallest ? SHADOW_LARGE - 1 : 0;
    done = true;
    return true;
}

static __attribute__((constructor)) void hook_sanitizer(void) {
    if (start() && recording && __sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(hook_allocated, hook_freed);
}

bool allocator_is_tracked(void) {
    struct block found;
    void *volatile probe = malloc(1);
    tracked = shadow_is_complete() && shadow_find((uint64_t)probe, &found);
    free(probe);
    return tracked;
}

bool allocator_is_poisoned(uint64_t address) {
    return __asan_address_is_poisoned && __asan_address_is_poisoned((void *)address);
}

static inline bool enter(void) {
    if (__builtin_expect(!recording, 0) && !start())
        return false;
    probe_stack();
    allocator_set_busy(true);
    return true;
}

static inline void *leave(void *block, size_t size, uint64_t origin) {
    if (__builtin_expect(block && recording, 1))
        shadow_record((uint64_t)block, size, origin);
    allocator_set_busy(false);
    return block;
}

static inline size_t padded(size_t size) {
    return size < next.smallest ? next.smallest : size;
}

static __attribute__((noinline)) void *allocate_slowly(size_t size, uint64_t origin) {
    return enter() ? leave(next.malloc(padded(size)), size, origin) : NULL;
}

static __attribute__((noinline)) void *leave_slowly(void *block, uint64_t origin) {
    return leave(block, inside, origin);
}

RUNTIME_EXPORT void *malloc(size_t size) {
    if (__builtin_expect(size - 1 >= fast_path_limit, 0))
        return allocate_slowly(size, CALLER);
    probe_stack();
    inside = size;
    void *block = next.malloc(size);
    uint64_t *entry =
        shadow_entry((uint64_t)block); /* on failure this is the entry of address 0, which is never read */
    if (__builtin_expect(!entry, 0))
        return leave_slowly(block, CALLER);
    *entry = shadow_pack((uint64_t)block, inside, CALLER);
    allocator_set_busy(false);
    return block;
}

static __attribute__((noinline)) void free_unrecorded(void *block) {
    if (block && enter()) {
        next.free(block);
        allocator_set_busy(false);
    }
}

RUNTIME_EXPORT void free(void *block) {
    if (__builtin_expect(!recording, 0)) {
        free_unrecorded(block);
        return;
    }
    allocator_set_busy(true);
    shadow_erase((uint64_t)block);
    next.free(block);
    allocator_set_busy(false);
}

RUNTIME_EXPORT void *calloc(size_t count, size_t size) {
    size_t total;
    if (!enter())
        return NULL;
    bool small = !__builtin_mul_overflow(count, size, &total) && total < next.smallest;
    return leave(small ? next.calloc(1, next.smallest) : next.calloc(count, size), total, CALLER);
}

static void *resize(void *block, size_t size, uint64_t origin) {
    if (!enter())
        return NULL;
    /* The entry goes first: once the block is freed, its address may be another thread's. */
    struct block old;
    bool known = block && shadow_find((uint64_t)block, &old);
    if (known)
        shadow_erase(old.start);
    void *resized = next.realloc(block, size || !block ? padded(size) : 0);
    if (known && !resized && size)
        shadow_record(old.start, old.size, old.origin);
    return leave(resized, size, known && old.origin & ORIGIN_DECLARED ? old.origin & ~ORIGIN_ALIGNED : origin);
}

RUNTIME_EXPORT void *realloc(void *block, size_t size) {
    return resize(block, size, CALLER);
}

RUNTIME_EXPORT void *reallocarray(void *block, size_t count, size_t size) {
    size_t total;
    if (!__builtin_mul_overflow(count, size, &total))
        return resize(block, total, CALLER);
    errno = ENOMEM;
    return NULL;
}

RUNTIME_EXPORT void *memalign(size_t alignment, size_t size) {
    return enter() ? leave(next.memalign(alignment, padded(size)), size, CALLER | ORIGIN_ALIGNED) : NULL;
}

RUNTIME_EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    return enter() ? leave(next.aligned_alloc(alignment, padded(size)), size, CALLER | ORIGIN_ALIGNED) : NULL;
}

RUNTIME_EXPORT void *valloc(size_t size) {
    return enter() ? leave(next.valloc(padded(size)), size, CALLER | ORIGIN_ALIGNED) : NULL;
}

RUNTIME_EXPORT int posix_memalign(void **result, size_t alignment, size_t size) {
    if (!enter())
        return ENOMEM;
    int error = next.posix_memalign(result, alignment, padded(size));
    leave(error ? NULL : *result, size, CALLER | ORIGIN_ALIGNED);
    return error;
}

void *allocator_allocate(const void *model, size_t size, size_t alignment, uint64_t origin) {
    void *block = NULL;
    if (alignment <= _Alignof(max_align_t) && !__sanitizer_install_malloc_and_free_hooks && tracked)
        block = next.malloc(padded(size));
    else if (!sanitizer_new_like(model, size, alignment, &block) &&
             posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size) != 0)
        return NULL;
    if (block && recording)
        shadow_record((uint64_t)block, size, origin);
    return block;
}
