#include "build/files/poller.h"

#include "base/file.h"
#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "build/compile/stamp.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    ROUND_GAP_MS = 200, /* between the last folder's look and the first one's next */
    SLICE_MS = 10,      /* of looking, after which the loop gets a turn */
    REST_FACTOR = 4     /* so a slow server takes a fifth of the bridge's time at most */
};

/* A folder has this stamp, as only its coming matters. */
static const struct stamp folder_stamp = {.inode = 1, .size = -1};

struct item {
    char *path;
    struct stamp reported, seen; /* zeros if it is not there */
};
DEFINE_LIST(item_list, struct item *);
DEFINE_MAP(item_map, const char *, struct item *);

struct folder {
    char *path;
    struct item_map items; /* by path */
};
DEFINE_LIST(folder_list, struct folder *);
DEFINE_MAP(folder_map, const char *, struct folder *);

struct poller {
    uv_timer_t timer;
    struct folder_list folders;
    struct folder_map by_path;
    size_t next; /* folder to look at */
    watch_callback *callback;
    void *user;
};

static void item_destroy(struct item *item) {
    free(item->path);
    free(item);
}

static void folder_destroy(struct folder *folder) {
    map_deinit(&folder->items, item_destroy);
    free(folder->path);
    free(folder);
}

static struct stamp look_at(const char *path) {
    struct stamp stamp = stamp_of(path);
    struct stat status;
    return !stamp.inode && stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? folder_stamp : stamp;
}

static struct item *open_item(struct folder *folder, const char *path) {
    struct item *item = map_get(&folder->items, path);
    if (!item) {
        item = memory_alloc(sizeof *item);
        item->path = string_copy(path);
        map_put(&folder->items, item->path, item);
    }
    return item;
}

/* Appends the items that the folder has, or had at the last look. */
static void list_items(struct folder *folder, struct item_list *items) {
    DIR *listing = opendir(folder->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *path = string_format("%s/%s", folder->path[1] ? folder->path : "", entry->d_name);
        if (!string_equal(entry->d_name, ".") && !string_equal(entry->d_name, ".."))
            open_item(folder, path);
        free(path);
    }
    if (listing)
        closedir(listing);
    size_t cursor = 0;
    for (struct item *item; (item = map_next(&folder->items, &cursor));)
        list_push(items, item);
}

static void review(struct poller *poller, struct folder *folder, struct item *item) {
    struct stamp now = look_at(item->path);
    bool has_settled = stamp_equal(now, item->seen), is_news = !stamp_equal(now, item->reported);
    item->seen = now;
    if (has_settled && is_news) {
        item->reported = now;
        enum watch_event event = stamp_equal(now, folder_stamp) ? WATCH_NEW_FOLDER : WATCH_WRITTEN;
        poller->callback(poller->user, now.inode ? event : WATCH_REMOVED, item->path);
    } else if (has_settled && !now.inode) {
        map_put(&folder->items, item->path, NULL);
        item_destroy(item);
    }
}

static void on_due(uv_timer_t *timer) {
    struct poller *poller = timer->data;
    uint64_t began = uv_hrtime(), spent_ms = 0;
    while (poller->next < poller->folders.count && spent_ms < SLICE_MS) {
        struct folder *folder = poller->folders.items[poller->next++];
        struct item_list items = {0};
        list_items(folder, &items);
        for (size_t i = 0; i < items.count; i++)
            review(poller, folder, items.items[i]);
        list_clear(&items);
        spent_ms = (uv_hrtime() - began) / 1000000;
    }
    poller->next %= poller->folders.count;
    uv_update_time(timer->loop);
    uv_timer_start(timer, on_due, spent_ms * REST_FACTOR + (poller->next ? 0 : ROUND_GAP_MS), 0);
}

struct poller *poller_create(uv_loop_t *loop, watch_callback *callback, void *user) {
    struct poller *poller = memory_alloc(sizeof *poller);
    *poller = (struct poller){.callback = callback, .user = user};
    uv_timer_init(loop, &poller->timer);
    poller->timer.data = poller;
    return poller;
}

static void on_closed(uv_handle_t *timer) {
    struct poller *poller = timer->data;
    map_clear(&poller->by_path);
    list_deinit(&poller->folders, folder_destroy);
    free(poller);
}

void poller_destroy(struct poller *poller) {
    uv_close((uv_handle_t *)&poller->timer, on_closed);
}

static void take_as_known(struct item *item) {
    item->reported = item->seen = look_at(item->path);
}

void poller_add(struct poller *poller, const char *path) {
    if (map_get(&poller->by_path, path))
        return;
    struct folder *folder = memory_alloc(sizeof *folder);
    folder->path = string_copy(path);
    list_push(&poller->folders, folder);
    map_put(&poller->by_path, folder->path, folder);
    struct item_list items = {0};
    list_items(folder, &items);
    for (size_t i = 0; i < items.count; i++)
        take_as_known(items.items[i]);
    list_clear(&items);
    if (poller->folders.count == 1)
        uv_timer_start(&poller->timer, on_due, ROUND_GAP_MS, 0);
}

void poller_note(struct poller *poller, const char *path) {
    char *above = path_directory(path);
    struct folder *folder = map_get(&poller->by_path, above);
    if (folder)
        take_as_known(open_item(folder, path));
    free(above);
}
