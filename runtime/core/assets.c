/* The game's watches on assets. The bridge looks at the disk and sends batches of saved files; their callbacks run
 * here, at the safe point. A batch that goes with a commit runs only if that commit has just gone in. */
#include "core/assets.h"

#include "core/safe_point.h"
#include "crash/guard.h"
#include "wire/asset.h"

#include <dlfcn.h>
#include <graft.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef void asset_function(const char *file, void *user);

struct watch {
    struct wire_asset_watch head;
    asset_function *function;
    void *user;
    char *path;   /* absolute */
    size_t given; /* the offset in `path` of the path as the game gave it */
};

struct call {
    asset_function *function;
    void *user;
    char file[PATH_MAX];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watch watches[WIRE_ASSET_WATCH_LIMIT]; /* not on the heap, so that a migration updates each `user` */
static size_t watch_count;
static uint64_t last_id;
static struct message *_Atomic batches[2]; /* [0] for any safe point, [1] for a commit */
static _Thread_local bool in_callback;

/* Returns the offset of `path` in `absolute`, or -1 on failure. */
static int make_absolute(const char *path, char absolute[PATH_MAX]) {
    absolute[0] = '\0';
    if (!path || !path[0] || (path[0] != '/' && !getcwd(absolute, PATH_MAX)))
        return -1;
    int length = (int)strlen(absolute);
    int added = snprintf(absolute + length, (size_t)(PATH_MAX - length), "%s%s", length ? "/" : "", path);
    return added < PATH_MAX - length ? length + (length > 0) : -1;
}

static void announce(struct watch *watch) {
    channel_send(WIRE_ASSET_WATCH,
                 (struct iovec[]){{&watch->head, sizeof watch->head}, {watch->path, strlen(watch->path) + 1}}, 2);
}

static bool matches(const struct watch *watch, const char *path, asset_function *function, void *user) {
    return watch->function == function && watch->user == user && (!path || strcmp(watch->path, path) == 0);
}

static bool add(struct watch watch, const char *path) {
    for (size_t i = 0; i < watch_count; i++)
        if (matches(&watches[i], path, watch.function, watch.user))
            return true;
    if (watch_count == WIRE_ASSET_WATCH_LIMIT || !(watch.path = strdup(path)))
        return false;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    watch.head = (struct wire_asset_watch){++last_id, now.tv_sec * INT64_C(1000000000) + now.tv_nsec};
    watches[watch_count] = watch;
    announce(&watches[watch_count++]);
    return true;
}

static void drop(size_t index) {
    channel_send(WIRE_ASSET_UNWATCH, &(struct iovec){&watches[index].head.id, sizeof(uint64_t)}, 1);
    free(watches[index].path);
    memmove(&watches[index], &watches[index + 1], (--watch_count - index) * sizeof *watches);
}

bool graft_watch(const char *path, void (*fn)(const char *file, void *user), void *user) {
    char absolute[PATH_MAX];
    int given = make_absolute(path, absolute);
    if (given < 0 || !fn)
        return false;
    pthread_mutex_lock(&lock);
    bool added = add((struct watch){.function = fn, .user = user, .given = (size_t)given}, absolute);
    pthread_mutex_unlock(&lock);
    return added;
}

void graft_unwatch(const char *path, void (*fn)(const char *file, void *user), void *user) {
    char absolute[PATH_MAX];
    if (path && make_absolute(path, absolute) < 0)
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = watch_count; i-- > 0;)
        if (matches(&watches[i], path ? absolute : NULL, fn, user))
            drop(i);
    pthread_mutex_unlock(&lock);
}

void graft_asset_error(const char *file, int line, const char *message) {
    char absolute[PATH_MAX];
    struct wire_asset_error error = {line, in_callback};
    message = message ? message : "";
    if (channel_is_connected() && make_absolute(file, absolute) >= 0)
        channel_send(WIRE_ASSET_ERROR,
                     (struct iovec[]){{&error, sizeof error},
                                      {absolute, strlen(absolute) + 1},
                                      {(void *)message, strnlen(message, WIRE_ASSET_MESSAGE_LIMIT)},
                                      {"", 1}},
                     4);
}

void graft_asset_loaded(const char *file) {
    char absolute[PATH_MAX];
    if (channel_is_connected() && make_absolute(file, absolute) >= 0)
        channel_send(WIRE_ASSET_LOADED, &(struct iovec){absolute, strlen(absolute) + 1}, 1);
}

void assets_announce(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < watch_count; i++)
        announce(&watches[i]);
    pthread_mutex_unlock(&lock);
}

void assets_drop(const uint64_t *addresses, size_t count) {
    pthread_mutex_lock(&lock);
    for (size_t j = 0; j < count; j++)
        for (size_t i = watch_count; i-- > 0;)
            if ((uintptr_t)watches[i].function == addresses[j])
                drop(i);
    pthread_mutex_unlock(&lock);
}

/* Finds the first watch whose id is above *id, stores its id there, and returns its function. Returns 0 at the end. */
static uint64_t next_function(uint64_t *id) {
    uint64_t function = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < watch_count && !function; i++) {
        if (watches[i].head.id > *id) {
            *id = watches[i].head.id;
            function = (uintptr_t)watches[i].function;
        }
    }
    pthread_mutex_unlock(&lock);
    return function;
}

/* Calls dladdr() without `lock`. It takes the dynamic linker's lock, whose holder may be a constructor that is calling
 * graft_watch(). */
void assets_drop_unloaded(void) {
    Dl_info place;
    for (uint64_t id = 0, function; (function = next_function(&id));)
        if (!dladdr((void *)function, &place))
            assets_drop(&function, 1);
}

static void finish(struct message *batch) {
    if (batch)
        channel_send(WIRE_ASSET_DONE, &(struct iovec){batch->body, sizeof(struct wire_asset_batch)}, 1);
    message_destroy(batch);
}

void assets_take(struct message *batch) {
    bool is_for_commit = ((const struct wire_asset_batch *)batch->body)->pause != 0;
    finish(atomic_exchange(&batches[is_for_commit], batch));
    safe_point_note_assets();
}

/* Spells the file's path as the game spelled the watch's. The path is absolute if the game's was relative, but the
 * working directory has changed since. */
static bool name_file(const struct watch *watch, const char *rest, char file[PATH_MAX]) {
    const char *path = watch->path + watch->given;
    if (make_absolute(path, file) < 0 || strcmp(file, watch->path) != 0)
        path = watch->path;
    return snprintf(file, PATH_MAX, "%s%s", path, rest + (rest[0] && path[strlen(path) - 1] == '/')) < PATH_MAX;
}

static bool prepare(struct call *call, uint64_t id, const char *rest) {
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < watch_count && !found; i++) {
        found = watches[i].head.id == id && name_file(&watches[i], rest, call->file);
        call->function = watches[i].function;
        call->user = watches[i].user;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static void make_call(void *call) {
    struct call *self = call;
    self->function(self->file, self->user);
}

static bool is_as_stamped(const char *path, const struct wire_asset_stamp *expected) {
    struct stat status;
    if (stat(path, &status) < 0)
        return false;
    struct wire_asset_stamp stamp = wire_asset_stamp(&status);
    return memcmp(&stamp, expected, sizeof stamp) == 0;
}

static void run_batch(const struct message *batch) {
    const char *loading = "", *end = batch->body + batch->header.size;
    for (const char *at = batch->body + sizeof(struct wire_asset_batch); at < end;) {
        const struct wire_asset_call *saved = (const struct wire_asset_call *)at;
        const char *path = (const char *)(saved + 1);
        at = path + saved->size;
        struct call call;
        if (!is_as_stamped(path, &saved->stamp) || !prepare(&call, saved->watch, path + strlen(path) + 1))
            continue;
        if (strcmp(path, loading) != 0)
            channel_send(WIRE_ASSET_LOADING, &(struct iovec){(void *)path, strlen(path) + 1}, 1);
        loading = path;
        in_callback = true;
        guard_call_callback(make_call, &call);
        in_callback = false;
    }
}

void assets_run(uint32_t committed) {
    for (int i = 0; i < 2; i++) {
        struct message *batch = atomic_exchange(&batches[i], NULL);
        if (batch && (!i || ((const struct wire_asset_batch *)batch->body)->pause == committed))
            run_batch(batch);
        finish(batch);
    }
}
