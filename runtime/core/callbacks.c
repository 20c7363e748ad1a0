/* Keeps the game's reload and crash callbacks. They are in static variables, so that a migration updates each `user`
 * pointer. A callback runs without the lock, from a copy of the list, and so may add or remove callbacks. */
#include "core/callbacks.h"

#include "core/assets.h"
#include "crash/guard.h"

#include <dlfcn.h>
#include <graft.h>
#include <pthread.h>
#include <string.h>

enum {
    CALLBACK_LIMIT = 32
};

struct callback {
    void (*function)(void *);
    void *user;
};

struct callbacks {
    struct callback items[CALLBACK_LIMIT];
    size_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct callbacks kinds[CALLBACK_KIND_COUNT];

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
}

static size_t find(const struct callbacks *list, struct callback wanted) {
    size_t i = 0;
    while (i < list->count && (list->items[i].function != wanted.function || list->items[i].user != wanted.user))
        i++;
    return i;
}

static bool add(enum callback_kind kind, struct callback callback) {
    pthread_mutex_lock(&lock);
    struct callbacks *list = &kinds[kind];
    size_t index = find(list, callback);
    bool fits = callback.function && index < CALLBACK_LIMIT;
    if (fits && index == list->count)
        list->items[list->count++] = callback;
    pthread_mutex_unlock(&lock);
    return fits;
}

bool graft_before_reload(void (*fn)(void *user), void *user) {
    return add(CALLBACK_BEFORE_RELOAD, (struct callback){fn, user});
}

bool graft_after_reload(void (*fn)(void *user), void *user) {
    return add(CALLBACK_AFTER_RELOAD, (struct callback){fn, user});
}

bool graft_after_crash(void (*fn)(void *user), void *user) {
    return add(CALLBACK_AFTER_CRASH, (struct callback){fn, user});
}

void graft_remove_callback(void (*fn)(void *user), void *user) {
    pthread_mutex_lock(&lock);
    for (struct callbacks *list = kinds; list < kinds + CALLBACK_KIND_COUNT; list++) {
        size_t index = find(list, (struct callback){fn, user});
        if (index < list->count)
            memmove(&list->items[index], &list->items[index + 1], (--list->count - index) * sizeof *list->items);
    }
    pthread_mutex_unlock(&lock);
}

static struct callbacks copy_of(enum callback_kind kind) {
    pthread_mutex_lock(&lock);
    struct callbacks copy = kinds[kind];
    pthread_mutex_unlock(&lock);
    return copy;
}

bool callbacks_exist(enum callback_kind kind) {
    return copy_of(kind).count > 0;
}

void callbacks_run(enum callback_kind kind) {
    struct callbacks due = copy_of(kind);
    for (size_t i = 0; i < due.count; i++) {
        struct callbacks still = copy_of(kind); /* an earlier callback may have removed this one */
        if (find(&still, due.items[i]) < still.count)
            guard_call_callback(due.items[i].function, due.items[i].user);
    }
}

void callbacks_drop_unloaded(void) {
    assets_drop_unloaded();
    for (int kind = 0; kind < CALLBACK_KIND_COUNT; kind++) {
        struct callbacks all = copy_of(kind);
        Dl_info place;
        for (size_t i = 0; i < all.count; i++)
            if (!dladdr((void *)all.items[i].function, &place))
                graft_remove_callback(all.items[i].function, all.items[i].user);
    }
}

void callbacks_drop(const uint64_t *addresses, size_t count) {
    assets_drop(addresses, count);
    for (int kind = 0; kind < CALLBACK_KIND_COUNT; kind++) {
        struct callbacks all = copy_of(kind);
        for (size_t i = 0; i < all.count; i++)
            for (size_t j = 0; j < count; j++)
                if ((uintptr_t)all.items[i].function == addresses[j])
                    graft_remove_callback(all.items[i].function, all.items[i].user);
    }
}
