/* Watches folders, and tells a finished write from one under way.
 * Folders are watched rather than files, since many editors save by renaming a new file into place. A folder that is
 * missing or removed is looked for again a few times a second. */
#pragma once

#include <stdbool.h>
#include <uv.h>

enum watch_event {
    WATCH_WRITING, /* the file was created, truncated or written to, and is still open */
    WATCH_WRITTEN, /* it was closed after writing, or renamed into place */
    WATCH_REMOVED,
    WATCH_NEW_FOLDER,
    WATCH_LOST, /* events were missed, so anything may have changed; the path is null */
};

struct watcher;
typedef void watch_callback(void *user, enum watch_event event, const char *path);

struct watcher *watcher_create(uv_loop_t *loop, watch_callback *callback, void *user);
void watcher_destroy(struct watcher *watcher);

bool watcher_has(const struct watcher *watcher, const char *folder);
/* Returns 0, or the errno of a limit that the system has reached. */
int watcher_add(struct watcher *watcher, const char *folder);
/* Delivers now what has happened so far. */
void watcher_drain(struct watcher *watcher);
