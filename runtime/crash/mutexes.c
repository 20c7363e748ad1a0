/* Unlocks the mutexes that a call had locked when it crashed. Otherwise the next thread to want one would wait forever.
 *
 * The locking functions are wrapped, and each thread lists the mutexes that it holds. Recovery has to know whether a
 * mutex was locked inside the call that it drops. The stack pointer at the time can't tell, since a caller may have
 * locked through a helper that has returned. So each entry also records the innermost guard and the return addresses on
 * the stack: a copy of the top of the stack, and beyond that the slots that frame pointers lead to. In code without
 * frame pointers those slots are useless, but never misleading. */
#include "crash/mutexes.h"

#include "crash/guard.h"
#include "system/libc_functions.h"
#include "system/library.h"
#include "system/machine.h"
#include "system/memory.h"

#include <pthread.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>

enum {
    HELD_LIMIT = 8,
    COPIED_WORDS = 24, /* more than the frames of std::unique_lock without optimization */
    FOLLOWED_FRAMES = 8,
};

struct held {
    pthread_mutex_t *mutex;
    uint64_t guard;
    const uint64_t *stack; /* where the return address of the locking call was */
    uint64_t words[COPIED_WORDS];
    struct {
        const uint64_t *slot; /* null after the last */
        uint64_t word;
    } outer_frames[FOLLOWED_FRAMES + 1];
};

static _Thread_local struct held held[HELD_LIMIT];
static _Thread_local size_t held_count;

/* `word` may lie in the page after that of `stack`, which may be past the end of the stack. */
static bool is_readable(const uint64_t *stack, const uint64_t *word) {
    static _Thread_local uintptr_t checked_page;
    uintptr_t last = (uintptr_t)word;
    if (last / MACHINE_PAGE_SIZE == (uintptr_t)stack / MACHINE_PAGE_SIZE || last / MACHINE_PAGE_SIZE == checked_page)
        return true;
    if (!memory_can_read(last, sizeof *stack))
        return false;
    checked_page = last / MACHINE_PAGE_SIZE;
    return true;
}

static void follow_frames(struct held *entry, const uint64_t *frame) {
    size_t count = 0;
    for (; count < FOLLOWED_FRAMES; count++) {
        const uint64_t *outer = (const uint64_t *)frame[0];
        if (outer <= frame || (uintptr_t)outer - (uintptr_t)entry->stack >= MACHINE_PAGE_SIZE - sizeof *outer ||
            (uintptr_t)outer % sizeof *outer || !is_readable(entry->stack, outer + 1))
            break;
        frame = outer;
        entry->outer_frames[count].slot = &frame[1];
        entry->outer_frames[count].word = frame[1];
    }
    entry->outer_frames[count].slot = NULL;
}

/* Inlined, since a tail call would give up the frame. */
__attribute__((always_inline)) static inline int note_locked(void *mutex, int result, const uint64_t *frame) {
    if (result != 0 || held_count == HELD_LIMIT || !is_readable(frame + 1, frame + COPIED_WORDS))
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

/* Whether the call with this return address, made by the frame that goes on, is one that the verdict drops: the call
 * that crashed, or one in the abandoned pass of a loop. `is_direct` says that it called the locking function itself. */
static bool is_dropped_call(const struct wire_verdict *verdict, uint64_t return_address, bool is_direct) {
    bool is_in_pass = return_address > verdict->loop_start && return_address <= verdict->loop_end;
    return return_address == verdict->registers[WIRE_PC] || (is_in_pass && (is_direct || !verdict->has_destructors));
}

static bool was_locked_inside(const struct held *entry, const struct wire_verdict *verdict) {
    if (verdict->action == WIRE_LEAVE_GUARD)
        return entry->guard && entry->guard <= verdict->guard;
    const uint64_t *return_slot = return_slot_below(verdict->registers[WIRE_SP]);
    if (entry->stack > return_slot)
        return false;
    for (size_t i = 0; entry->outer_frames[i].slot; i++)
        if (entry->outer_frames[i].slot == return_slot)
            return is_dropped_call(verdict, entry->outer_frames[i].word, false);
    size_t index = (size_t)(return_slot - entry->stack);
    return index >= COPIED_WORDS || is_dropped_call(verdict, entry->words[index], index == 0);
}

void mutexes_release(const struct wire_verdict *verdict) {
    while (held_count && was_locked_inside(&held[held_count - 1], verdict)) {
        size_t last = held_count - 1;
        pthread_mutex_t *mutex = held[last].mutex;
        /* Another thread may have unlocked it, or freed it. */
        if (memory_can_read((uint64_t)mutex, sizeof(pthread_mutex_t)) && mutex->__data.__owner == gettid())
            pthread_mutex_unlock(mutex);
        held_count = last;
    }
}
