/* The files that the game's watches cover, kept in step with the disk.
 *
 * A file is known by its resolved path. It has one match for each path by which a watch reaches it, and symbolic
 * links can give it several. A new file is added on the event from its folder. Any change to the tree's shape, such
 * as a new folder or a link that now leads elsewhere, has all watches scanned again and compared with what was
 * known. */
#pragma once

#include "base/list.h"

#include <stdint.h>
#include <uv.h>

struct asset_match {
    uint64_t watch;
    char suffix[]; /* what follows the watched path: "", or it starts with a slash */
};
DEFINE_LIST(asset_match_list, struct asset_match *);

struct asset_tree_hooks {
    void *user;
    /* The file was written, made or removed. `is_open` if its writer has not closed it yet. */
    void (*changed)(void *user, const char *file, bool is_open);
    /* Not all of this path is watched. */
    void (*limited)(void *user, const char *path, const char *why);
};

struct asset_tree *asset_tree_create(uv_loop_t *loop, struct asset_tree_hooks hooks);
void asset_tree_destroy(struct asset_tree *tree);

/* `path` is absolute. Files whose change time is `since` or later are reported at once. */
void asset_tree_add(struct asset_tree *tree, uint64_t watch, const char *path, int64_t since);
void asset_tree_remove(struct asset_tree *tree, uint64_t watch);
/* Reports the changes that are still queued, without waiting for the loop. */
void asset_tree_drain(struct asset_tree *tree);
/* Reports a file that has changed without an event, as on a network's file system. */
void asset_tree_check(struct asset_tree *tree, const char *file);
/* Adds the file's matches to the list. They last until the tree's next call or the next turn of the loop. */
void asset_tree_matches(const struct asset_tree *tree, const char *file, struct asset_match_list *matches);
