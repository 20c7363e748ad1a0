/* The watcher, on inotify itself, since libuv's file events don't say when a file is closed. inotify knows only what
 * this kernel does to a file, so folders that others may write to as well are also polled. */
#include "build/files/watcher.h"

#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "build/files/poller.h"

#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    RETRY_MS = 250,
    READS_PER_DRAIN = 64, /* so that a program that writes without end can't hold the loop */
    EVENTS = IN_MODIFY | IN_CLOSE_WRITE | IN_CREATE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE | IN_MOVE_SELF,
};

struct watcher {
    int descriptor;
    int error; /* why there is no descriptor */
    uv_poll_t poll;
    uv_timer_t retry;
    int open_handles;
    struct poller *poller;
    struct string_map folders;        /* owns their paths */
    struct string_by_number by_watch; /* the same paths, by watch descriptor */
    struct string_list absent;        /* and those that have none */
    watch_callback *callback;
    void *user;
};

static bool is_shared(const char *folder) {
    static const uint32_t types[] = {
        0x01021997,                         /* 9P: the Windows drives of WSL2, and the folders of virtual machines */
        0x53464846,                         /* WSL1's drives */
        0x65735546,                         /* FUSE: sshfs, virtiofs, VMware's folders */
        0x786f4256,                         /* VirtualBox's folders */
        0x00006969,                         /* NFS */
        0x0000517b, 0xfe534d42, 0xff534d42, /* SMB, SMB2 and CIFS */
        0x00c36400,                         /* Ceph */
        0x5346414f, 0x6b414653,             /* AFS */
    };
    struct statfs system;
    bool is_known = statfs(folder, &system) == 0;
    for (size_t i = 0; is_known && i < sizeof types / sizeof *types; i++)
        if ((uint32_t)system.f_type == types[i])
            return true;
    return false;
}

static bool start_watch(struct watcher *watcher, char *folder) {
    if (is_shared(folder))
        poller_add(watcher->poller, folder);
    int watch = inotify_add_watch(watcher->descriptor, folder, EVENTS | IN_ONLYDIR | IN_EXCL_UNLINK);
    if (watch >= 0)
        map_put(&watcher->by_watch, (uint64_t)watch, folder);
    return watch >= 0;
}

static void look_for_absent(struct watcher *watcher) {
    size_t before = watcher->absent.count;
    for (size_t i = before; i-- > 0;)
        if (start_watch(watcher, watcher->absent.items[i]))
            list_remove(&watcher->absent, watcher->absent.items[i]);
    if (!watcher->absent.count)
        uv_timer_stop(&watcher->retry);
    if (watcher->absent.count < before)
        watcher->callback(watcher->user, WATCH_LOST, NULL);
}

static void on_retry(uv_timer_t *timer) {
    look_for_absent(timer->data);
}

static void mark_absent(struct watcher *watcher, char *folder) {
    list_push(&watcher->absent, folder);
    uv_timer_start(&watcher->retry, on_retry, RETRY_MS, RETRY_MS);
}

static void deliver(struct watcher *watcher, const struct inotify_event *event) {
    if (event->mask & IN_Q_OVERFLOW) {
        watcher->callback(watcher->user, WATCH_LOST, NULL);
        return;
    }
    char *folder = map_get(&watcher->by_watch, (uint64_t)event->wd);
    if (folder && event->mask & (IN_IGNORED | IN_MOVE_SELF)) {
        inotify_rm_watch(watcher->descriptor, event->wd);
        map_put(&watcher->by_watch, (uint64_t)event->wd, NULL);
        mark_absent(watcher, folder);
    }
    bool removed = event->mask & (IN_MOVED_FROM | IN_DELETE);
    if (!folder || !event->len || (removed && event->mask & IN_ISDIR))
        return;
    char *path = string_format("%s/%s", folder[1] ? folder : "", event->name);
    poller_note(watcher->poller, path);
    if (event->mask & IN_ISDIR) {
        look_for_absent(watcher);
        watcher->callback(watcher->user, WATCH_NEW_FOLDER, path);
    } else if (removed) {
        watcher->callback(watcher->user, WATCH_REMOVED, path);
    } else {
        watcher->callback(watcher->user, event->mask & (IN_MODIFY | IN_CREATE) ? WATCH_WRITING : WATCH_WRITTEN, path);
    }
    free(path);
}

void watcher_drain(struct watcher *watcher) {
    alignas(struct inotify_event) char events[16384];
    if (watcher->absent.count)
        look_for_absent(watcher);
    for (int i = 0; i < READS_PER_DRAIN; i++) {
        ssize_t size = TEMP_FAILURE_RETRY(read(watcher->descriptor, events, sizeof events));
        if (size <= 0)
            return;
        for (ssize_t at = 0; at < size;) {
            const struct inotify_event *event = (const struct inotify_event *)(events + at);
            deliver(watcher, event);
            at += (ssize_t)(sizeof *event + event->len);
        }
    }
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    watcher_drain(poll->data);
}

struct watcher *watcher_create(uv_loop_t *loop, watch_callback *callback, void *user) {
    struct watcher *watcher = memory_alloc(sizeof *watcher);
    *watcher = (struct watcher){.callback = callback, .user = user, .open_handles = 1};
    watcher->poller = poller_create(loop, callback, user);
    watcher->descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    watcher->error = watcher->descriptor < 0 ? errno : 0;
    uv_timer_init(loop, &watcher->retry);
    watcher->retry.data = watcher->poll.data = watcher;
    if (!watcher->error) {
        watcher->open_handles++;
        uv_poll_init(loop, &watcher->poll, watcher->descriptor);
        uv_poll_start(&watcher->poll, UV_READABLE, on_readable);
    }
    return watcher;
}

static void on_closed(uv_handle_t *handle) {
    struct watcher *watcher = handle->data;
    if (--watcher->open_handles)
        return;
    if (!watcher->error)
        close(watcher->descriptor);
    list_clear(&watcher->absent);
    map_clear(&watcher->by_watch);
    map_deinit(&watcher->folders, free);
    free(watcher);
}

void watcher_destroy(struct watcher *watcher) {
    if (!watcher)
        return;
    poller_destroy(watcher->poller);
    uv_close((uv_handle_t *)&watcher->retry, on_closed);
    if (!watcher->error)
        uv_close((uv_handle_t *)&watcher->poll, on_closed);
}

bool watcher_has(const struct watcher *watcher, const char *folder) {
    return map_get(&watcher->folders, folder) != NULL;
}

int watcher_add(struct watcher *watcher, const char *folder) {
    char *path = map_get(&watcher->folders, folder);
    /* The path may name another folder by now, if one above it was renamed. */
    if (path && !list_contains(&watcher->absent, path))
        start_watch(watcher, path);
    if (path)
        return 0;
    path = string_copy(folder);
    map_put(&watcher->folders, path, path);
    if (watcher->error || start_watch(watcher, path))
        return watcher->error;
    if (errno == ENOENT)
        mark_absent(watcher, path);
    return errno == ENOSPC || errno == ENOMEM ? errno : 0;
}
