#include "features/assets/tree.h"

#include "base/file.h"
#include "base/handle.h"
#include "base/map.h"
#include "base/memory.h"
#include "build/compile/stamp.h"
#include "build/files/watcher.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MATCH_LIMIT = 50000,
    LINK_LIMIT = 16,     /* in a row */
    REMOVAL_LIMIT = 1024 /* after which a scan forgets the removed files */
};

struct watch {
    uint64_t id;
    char *path;
    bool is_limited;
};
DEFINE_LIST(watch_list, struct watch *);

/* A file or a folder. */
struct node {
    char *path;
    struct stamp stamp;
    struct asset_match_list matches;
};
DEFINE_MAP(node_map, const char *, struct node *);

struct asset_tree {
    struct asset_tree_hooks hooks;
    uv_loop_t *loop;
    struct watcher *watcher; /* null until the first watch */
    struct watch_list watches;
    struct node_map files, folders;
    /* A change to one of these paths triggers a new scan: links, watched folders, and missing paths. */
    struct string_map triggers;
    size_t match_count, removals;
    uv_timer_t rescan;
};

struct scan {
    struct asset_tree *tree;
    struct watch *watch;
    const struct node_map *before; /* the files of the previous scan, or null */
    int64_t since;                 /* without those, a file whose change time is this or later has changed */
    struct string_list ancestors;  /* the folders being read */
};

/* What editors, exporters and browsers leave beside a file while they save it. */
static bool is_ignored(const char *name) {
    return fnmatch(
               "@(.*|*~|#*#|4913|sed??????|*.@(sw[a-p]|kate-swp|tmp|TMP|vsctmp|bak|orig|part|crdownload|blend[0-9@])|"
               "*___jb_???___)",
               name, FNM_EXTMATCH) == 0;
}

static void node_destroy(struct node *self) {
    list_deinit(&self->matches, free);
    free(self->path);
    free(self);
}

static void watch_destroy(struct watch *watch) {
    free(watch->path);
    free(watch);
}

static struct watch *find_watch(const struct asset_tree *tree, uint64_t id) {
    for (size_t i = 0; i < tree->watches.count; i++)
        if (tree->watches.items[i]->id == id)
            return tree->watches.items[i];
    return NULL;
}

static bool has_match(const struct node *node, uint64_t watch, const char *suffix) {
    for (size_t i = 0; node && i < node->matches.count; i++) {
        const struct asset_match *match = node->matches.items[i];
        if (match->watch == watch && string_equal(match->suffix, suffix))
            return true;
    }
    return false;
}

/* Returns null if the node had that match already. */
static struct node *add_match(struct scan *scan, struct node_map *nodes, const char *path, const char *suffix) {
    struct node *node = map_get(nodes, path);
    if (has_match(node, scan->watch->id, suffix))
        return NULL;
    if (!node) {
        node = memory_alloc(sizeof *node);
        node->path = string_copy(path);
        map_put(nodes, node->path, node);
    }
    struct asset_match *match = memory_alloc(sizeof *match + strlen(suffix) + 1);
    match->watch = scan->watch->id;
    memcpy(match->suffix, suffix, strlen(suffix) + 1);
    list_push(&node->matches, match);
    scan->tree->match_count++;
    return node;
}

static void give_up(struct scan *scan, const char *why) {
    if (!scan->watch->is_limited)
        scan->tree->hooks.limited(scan->tree->hooks.user, scan->watch->path, why);
    scan->watch->is_limited = true;
}

static void watch_folder(struct scan *scan, const char *folder) {
    if (watcher_add(scan->tree->watcher, folder))
        give_up(scan, "the system's limit on inotify has been reached (fs.inotify in sysctl)");
}

static void watch_folder_of(struct scan *scan, const char *path) {
    char *folder = path_directory(path);
    watch_folder(scan, folder);
    free(folder);
}

/* Makes the path a trigger of new scans. If it is a link, the same goes for its target, unless that is a plain file. */
static void add_triggers(struct scan *scan, const char *path, int links) {
    char *given = path_directory(path), *folder = path_resolve(NULL, given), target[PATH_MAX] = {0};
    char *trigger = string_format("%s/%s", folder[1] ? folder : "", path_name(path));
    watch_folder(scan, folder);
    if (!map_get(&scan->tree->triggers, trigger)) {
        char *copy = string_copy(trigger);
        map_put(&scan->tree->triggers, copy, copy);
    }
    if (links < LINK_LIMIT && readlink(trigger, target, sizeof target - 1) > 0) {
        char *next = string_format("%s/%s", target[0] == '/' ? "" : folder, target);
        struct stat status;
        if (lstat(next, &status) < 0 || !S_ISREG(status.st_mode))
            add_triggers(scan, next, links + 1);
        free(next);
    }
    free(trigger);
    free(folder);
    free(given);
}

/* A change of permissions is no save. */
static bool is_same_content(struct stamp a, struct stamp b) {
    a.changed = b.changed;
    return stamp_equal(a, b);
}

/* `is_apart` if the file was not found by reading its folder, which then has no watch yet. */
static void visit_file(struct scan *scan, const char *path, const char *suffix, bool is_apart) {
    struct node *node = add_match(scan, &scan->tree->files, path, suffix);
    if (!node)
        return;
    if (is_apart)
        watch_folder_of(scan, path);
    node->stamp = stamp_of(path);
    const struct node *known = scan->before ? map_get(scan->before, path) : NULL;
    if (scan->before
            ? !known || !has_match(known, scan->watch->id, suffix) || !is_same_content(known->stamp, node->stamp)
            : node->stamp.changed >= scan->since)
        scan->tree->hooks.changed(scan->tree->hooks.user, path, false);
}

static void visit(struct scan *scan, const char *path, const char *suffix);

static void visit_child(struct scan *scan, const char *folder, const char *suffix, const char *name) {
    char *path = string_format("%s/%s", folder[1] ? folder : "", name), *longer = string_format("%s/%s", suffix, name);
    if (!is_ignored(name))
        visit(scan, path, longer);
    free(longer);
    free(path);
}

static void visit_folder(struct scan *scan, const char *path, const char *suffix) {
    struct node *node =
        list_contains_string(&scan->ancestors, path) ? NULL : add_match(scan, &scan->tree->folders, path, suffix);
    if (!node)
        return;
    watch_folder(scan, path);
    list_push(&scan->ancestors, node->path);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        visit_child(scan, path, suffix, entry->d_name);
    if (folder)
        closedir(folder);
    list_remove(&scan->ancestors, node->path);
}

static void visit(struct scan *scan, const char *path, const char *suffix) {
    if (scan->tree->match_count >= MATCH_LIMIT) {
        give_up(scan, "the watches hold more than 50000 files and folders");
        return;
    }
    struct stat status;
    bool exists = lstat(path, &status) == 0, is_link = exists && S_ISLNK(status.st_mode);
    if (is_link) {
        add_triggers(scan, path, 0);
        exists = stat(path, &status) == 0;
    }
    char *resolved = is_link || !suffix[0] ? path_resolve(NULL, path) : string_copy(path);
    if (exists && S_ISDIR(status.st_mode))
        visit_folder(scan, resolved, suffix);
    else if (exists && S_ISREG(status.st_mode))
        visit_file(scan, resolved, suffix, is_link || !suffix[0]);
    free(resolved);
}

/* Scans one watch. First it looks at each folder on the way to the watched path, since a missing one may appear and
 * a link may change. */
static void visit_watch(struct scan *scan) {
    char *path = string_copy(scan->watch->path);
    for (size_t end = 1, length = strlen(path); end <= length; end++) {
        if ((path[end] && path[end] != '/') || path[end - 1] == '/')
            continue;
        path[end] = '\0';
        struct stat status;
        bool exists = lstat(path, &status) == 0,
             is_last = !scan->watch->path[end + strspn(scan->watch->path + end, "/")];
        if (!exists || S_ISLNK(status.st_mode) || (is_last && !S_ISREG(status.st_mode)))
            add_triggers(scan, path, 0);
        if (!exists && lstat(path, &status) < 0) /* it may have come before its folder was watched */
            break;
        path[end] = scan->watch->path[end];
    }
    free(path);
    visit(scan, scan->watch->path, "");
    list_clear(&scan->ancestors);
}

static void rescan(uv_timer_t *timer) {
    struct asset_tree *tree = timer->data;
    uv_timer_stop(timer);
    struct node_map before = tree->files;
    tree->files = (struct node_map){0};
    map_deinit(&tree->folders, node_destroy);
    map_deinit(&tree->triggers, free);
    tree->match_count = tree->removals = 0;
    for (size_t i = 0; i < tree->watches.count; i++)
        visit_watch(&(struct scan){.tree = tree, .watch = tree->watches.items[i], .before = &before});
    size_t cursor = 0;
    for (const struct node *node; (node = map_next(&before, &cursor));)
        if (!map_get(&tree->files, node->path))
            tree->hooks.changed(tree->hooks.user, node->path, false);
    map_deinit(&before, node_destroy);
}

/* Unpacking an archive makes many folders, which one scan can take together. */
static void plan_rescan(struct asset_tree *tree) {
    if (!uv_is_active((uv_handle_t *)&tree->rescan))
        uv_timer_start(&tree->rescan, rescan, 20 + tree->match_count / 50, 0);
}

static void add_new_file(struct asset_tree *tree, const struct node *folder, const char *name) {
    for (size_t i = 0, count = folder->matches.count; i < count; i++) {
        const struct asset_match *match = folder->matches.items[i];
        struct scan scan = {.tree = tree, .watch = find_watch(tree, match->watch)};
        list_push(&scan.ancestors, folder->path);
        if (scan.watch)
            visit_child(&scan, folder->path, match->suffix, name);
        list_clear(&scan.ancestors);
    }
}

static bool is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static void on_disk_event(void *user, enum watch_event event, const char *path) {
    struct asset_tree *tree = user;
    char *above = path ? path_directory(path) : NULL;
    const struct node *folder = path && !is_ignored(path_name(path)) ? map_get(&tree->folders, above) : NULL;
    free(above);
    if (!path || map_get(&tree->triggers, path) ||
        ((folder || map_get(&tree->files, path)) && (event == WATCH_NEW_FOLDER || is_link(path)))) {
        plan_rescan(tree);
        return;
    }
    if (folder && event != WATCH_REMOVED && !map_get(&tree->files, path))
        add_new_file(tree, folder, path_name(path));
    struct node *file = map_get(&tree->files, path);
    if (!file)
        return;
    file->stamp = stamp_of(path);
    if (event == WATCH_REMOVED && ++tree->removals == REMOVAL_LIMIT)
        plan_rescan(tree);
    tree->hooks.changed(tree->hooks.user, path, event == WATCH_WRITING);
}

struct asset_tree *asset_tree_create(uv_loop_t *loop, struct asset_tree_hooks hooks) {
    struct asset_tree *tree = memory_alloc(sizeof *tree);
    *tree = (struct asset_tree){.hooks = hooks, .loop = loop};
    uv_timer_init(loop, &tree->rescan);
    tree->rescan.data = tree;
    return tree;
}

void asset_tree_destroy(struct asset_tree *tree) {
    if (!tree)
        return;
    watcher_destroy(tree->watcher);
    list_deinit(&tree->watches, watch_destroy);
    map_deinit(&tree->files, node_destroy);
    map_deinit(&tree->folders, node_destroy);
    map_deinit(&tree->triggers, free);
    handle_close_and_free(&tree->rescan);
}

void asset_tree_add(struct asset_tree *tree, uint64_t watch, const char *path, int64_t since) {
    if (find_watch(tree, watch))
        return;
    if (!tree->watcher)
        tree->watcher = watcher_create(tree->loop, on_disk_event, tree);
    struct watch *added = memory_copy(&(struct watch){.id = watch, .path = string_copy(path)}, sizeof *added);
    list_push(&tree->watches, added);
    visit_watch(&(struct scan){.tree = tree, .watch = added, .since = since});
}

void asset_tree_remove(struct asset_tree *tree, uint64_t watch) {
    struct watch *removed = find_watch(tree, watch);
    if (!removed)
        return;
    list_remove(&tree->watches, removed);
    watch_destroy(removed);
    plan_rescan(tree);
}

void asset_tree_drain(struct asset_tree *tree) {
    if (tree->watcher)
        watcher_drain(tree->watcher);
    if (uv_is_active((uv_handle_t *)&tree->rescan))
        rescan(&tree->rescan);
}

void asset_tree_check(struct asset_tree *tree, const char *file) {
    const struct node *node = map_get(&tree->files, file);
    if (tree->watcher && (!node || !is_same_content(node->stamp, stamp_of(file))))
        on_disk_event(tree, WATCH_WRITTEN, file);
}

void asset_tree_matches(const struct asset_tree *tree, const char *file, struct asset_match_list *matches) {
    const struct node *node = map_get(&tree->files, file);
    for (size_t i = 0; node && i < node->matches.count; i++)
        if (find_watch(tree, node->matches.items[i]->watch))
            list_push(matches, node->matches.items[i]);
}
