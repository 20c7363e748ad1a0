/* Assets. The bridge watches the disk and decides when a change is due; the runtime keeps the callbacks.
 *
 *     runtime                          bridge
 *     ASSET_WATCH, ASSET_UNWATCH ->                  at any time; a new bridge hears of all watches
 *                                <-    ASSET_BATCH
 *     ASSET_LOADING              ->                  at the safe point, before each file's callbacks
 *     ASSET_ERROR, ASSET_LOADED  ->                  when the game says so, in a callback or not
 *     ASSET_DONE                 ->                  for each batch, even if none of it was run
 */
#pragma once

#include "wire/wire.h"

#include <sys/stat.h>

enum {
    WIRE_ASSET_WATCH = WIRE_ASSET_FIRST,
    WIRE_ASSET_UNWATCH, /* the watch's id, a uint64_t */
    WIRE_ASSET_BATCH,
    WIRE_ASSET_LOADING, /* the file's resolved path, with its NUL */
    WIRE_ASSET_ERROR,
    WIRE_ASSET_LOADED, /* an absolute path, with its NUL */
    WIRE_ASSET_DONE    /* the batch's struct wire_asset_batch */
};

enum {
    WIRE_ASSET_WATCH_LIMIT = 4096,
    WIRE_ASSET_MESSAGE_LIMIT = 4096
};

/* The absolute path follows, with its NUL. */
struct wire_asset_watch {
    uint64_t id;
    int64_t since; /* when the game asked, in nanoseconds on the clock of the files' times */
};

/* Each struct wire_asset_call of the batch follows, those for one file together. */
struct wire_asset_batch {
    uint32_t pause; /* the serial of the pause whose commit it goes with; 0 for any safe point */
    uint32_t reserved;
};

/* Identifies the version of a file that the bridge found complete. If the file differs at the safe point, another save
 * has begun. */
struct wire_asset_stamp {
    uint64_t inode;
    int64_t size, modified;
};

static inline struct wire_asset_stamp wire_asset_stamp(const struct stat *status) {
    return (struct wire_asset_stamp){status->st_ino, status->st_size,
                                     status->st_mtim.tv_sec * INT64_C(1000000000) + status->st_mtim.tv_nsec};
}

/* Two strings follow, each with its NUL: the resolved path, and what leads to it from the watched path, such as
 * "/sprites/ship.png" or "". */
struct wire_asset_call {
    uint64_t watch;
    uint64_t size; /* of the strings, padded to a multiple of 8 */
    struct wire_asset_stamp stamp;
};

/* The absolute path and the message follow, each with its NUL. */
struct wire_asset_error {
    int32_t line;
    uint32_t in_callback;
};
