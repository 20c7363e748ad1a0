/* Unlocks the mutexes that a call had locked when it crashed. Otherwise the next to want one would wait forever.
 *
 * Each thread lists the mutexes it holds, with what it takes to tell later whether a frame was on the stack when one
 * was locked. The stack pointer alone can't: a caller may have locked through a helper that has since returned. So the
 * list also has the innermost guard, and what the places of return addresses held: a copy of the top of the stack, and
 * further up the words that frame pointers lead to. Code without frame pointers only makes those useless, not wrong. */
#include "crash/internal.h"

#include <pthread.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>

enum {
    HELD_LIMIT = 8,
    COPIED_WORDS = 24, /* more than the frames of std::unique_lock without optimization */
    FOLLOWED_FRAMES = 8,
    PAGE_BYTES = 4096
};

struct held {
    pthread_mutex_t *mutex;
    uint64_t guard;
    const uint64_t *stack; /* where the return address of the locking call was */
    uint64_t words[COPIED_WORDS];
    struct {
        const uint64_t *slot; /* null after the last */
        uint64_t word;
    } further[FOLLOWED_FRAMES + 1];
};

static _Thread_local struct held held[HELD_LIMIT];
static _Thread_local size_t held_count;

/* The word may lie in the next page, and that may be past the end of the stack. */
static bool can_reach(const uint64_t *stack, const uint64_t *word) {
    static _Thread_local uintptr_t checked_page;
    uintptr_t last = (uintptr_t)word;
    if (last / PAGE_BYTES == (uintptr_t)stack / PAGE_BYTES || last / PAGE_BYTES == checked_page)
        return true;
    if (!libc_can_read(last, sizeof *stack))
        return false;
    checked_page = last / PAGE_BYTES;
    return true;
}

static void follow_frames(struct held *entry, const uint64_t *frame) {
    size_t count = 0;
    for (; count < FOLLOWED_FRAMES; count++) {
        const uint64_t *outer = (const uint64_t *)frame[0];
        if (outer <= frame || (uintptr_t)outer - (uintptr_t)entry->stack >= PAGE_BYTES - sizeof *outer ||
            (uintptr_t)outer % sizeof *outer || !can_reach(entry->stack, outer + 1))
            break;
        frame = outer;
        entry->further[count].slot = &frame[1];
        entry->further[count].word = frame[1];
    }
    entry->further[count].slot = NULL;
}

/* Inlined, since a tail call would give up the frame. */
__attribute__((always_inline)) static inline int note_locked(void *mutex, int result, const uint64_t *frame) {
    if (result != 0 || held_count == HELD_LIMIT || !can_reach(frame + 1, frame + COPIED_WORDS))
        return result;
    struct held *entry = &held[held_count++];
    entry->mutex = mutex;
    entry->guard = guard_chain;
    entry->stack = frame + 1;
    memcpy(entry->words, entry->stack, sizeof entry->words);
    follow_frames(entry, frame);
    return result;
}

static void note_unlocked(const void *mutex) {
    for (size_t i = held_count; i-- > 0;) {
        if (held[i].mutex != mutex)
            continue;
        if (i < --held_count)
            memmove(&held[i], &held[i + 1], (held_count - i) * sizeof *held);
        return;
    }
}

/* Inlined, so that a crash on a bad mutex shows the bridge no frame but the wrapper's. */
__attribute__((always_inline)) static inline int call_real(enum libc_name name, void *mutex) {
    int (*real)(void *) = libc_functions[name] ? libc_functions[name] : libc_function(name);
    return real(mutex);
}

RUNTIME_EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex) {
    return note_locked(mutex, call_real(LIBC_PTHREAD_MUTEX_LOCK, mutex), __builtin_frame_address(0));
}

RUNTIME_EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return note_locked(mutex, call_real(LIBC_PTHREAD_MUTEX_TRYLOCK, mutex), __builtin_frame_address(0));
}

RUNTIME_EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    note_unlocked(mutex);
    return call_real(LIBC_PTHREAD_MUTEX_UNLOCK, mutex);
}

/* glibc's mtx_t is a pthread_mutex_t, and thrd_success is 0. */
RUNTIME_EXPORT int mtx_lock(mtx_t *mutex) {
    return note_locked(mutex, call_real(LIBC_MTX_LOCK, mutex), __builtin_frame_address(0));
}

RUNTIME_EXPORT int mtx_unlock(mtx_t *mutex) {
    note_unlocked(mutex);
    return call_real(LIBC_MTX_UNLOCK, mutex);
}

/* Whether a call that the frame has made, and that has stored this return address, is one that the verdict leaves. */
static bool is_left(const struct wire_verdict *verdict, uint64_t return_address, bool is_direct) {
    bool is_in_pass = return_address > verdict->loop_start && return_address <= verdict->loop_end;
    return return_address == verdict->registers[WIRE_PC] || (is_in_pass && (is_direct || !verdict->has_destructors));
}

static bool was_locked_inside(const struct held *entry, const struct wire_verdict *verdict) {
    if (verdict->action == WIRE_LEAVE_GUARD)
        return entry->guard && entry->guard <= verdict->guard;
    const uint64_t *return_slot = (const uint64_t *)verdict->registers[WIRE_SP] - 1;
    if (entry->stack > return_slot)
        return false;
    for (size_t i = 0; entry->further[i].slot; i++)
        if (entry->further[i].slot == return_slot)
            return is_left(verdict, entry->further[i].word, false);
    size_t index = (size_t)(return_slot - entry->stack);
    return index >= COPIED_WORDS || is_left(verdict, entry->words[index], index == 0);
}

void mutexes_release(const struct wire_verdict *verdict) {
    while (held_count && was_locked_inside(&held[held_count - 1], verdict)) {
        size_t last = held_count - 1;
        pthread_mutex_t *mutex = held[last].mutex;
        /* Another thread may have unlocked it, or freed it. */
        if (libc_can_read((uint64_t)mutex, sizeof(pthread_mutex_t)) && mutex->__data.__owner == gettid())
            pthread_mutex_unlock(mutex);
        held_count = last;
    }
}
