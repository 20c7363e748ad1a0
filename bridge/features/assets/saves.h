/* The assets that were saved and that the game has not loaded yet: whether each has been written completely, and
 * which sources were saved with it.
 *
 * A save lasts from its first write until the file is closed. A source counts as saved with it if it is written
 * during that time, or within ASSET_GATHER_MS on either side, or if the editor reports both together. So an asset is
 * ready only that long after its last write. Times are in milliseconds, from uv_now(). */
#pragma once

#include "base/list.h"
#include "base/map.h"

enum {
    ASSET_GATHER_MS = 100
};

enum asset_state {
    ASSET_WRITING, /* it is still being written */
    ASSET_RECENT,  /* complete, but a source may still be saved with it */
    ASSET_READY,   /* complete */
    ASSET_MISSING  /* removed, and not written anew */
};

struct asset_save {
    char *file;
    uint64_t began, ended;
    bool is_open;               /* when it was last heard of or looked at */
    struct string_list sources; /* the paths of those saved with it */
    bool is_sent;               /* to the game */
    uint32_t pause;             /* the pause whose commit it was sent with, or 0 */
    bool is_outdated;           /* written again since it was sent */
    bool is_wait_reported;      /* the user has been told that it is held back */
};
DEFINE_LIST(asset_save_list, struct asset_save *);
DEFINE_MAP(asset_save_map, const char *, struct asset_save *);
DEFINE_LIST(timed_path_list, struct timed_path *);

/* Zeroed, it is empty. */
struct asset_saves {
    struct asset_save_list all; /* oldest first */

    /* Private. */
    struct asset_save_map by_file;
    struct timed_path_list recent_code; /* sources written within ASSET_GATHER_MS */
    struct timed_path_list announced;   /* files that the editor is about to write */
};

void asset_saves_deinit(struct asset_saves *saves);

/* An asset has changed on disk. `is_open` if its writer has not closed it yet. */
void asset_saves_note_asset(struct asset_saves *saves, const char *file, bool is_open, uint64_t now);
/* A source file has been written. */
void asset_saves_note_code(struct asset_saves *saves, const char *file, uint64_t now);
/* The editor is about to write this file, and will report it with the others of that save. */
void asset_saves_announce(struct asset_saves *saves, const char *file, uint64_t now);
/* The editor has saved these files together. */
void asset_saves_report(struct asset_saves *saves, const struct string_list *files, uint64_t now);

/* Looks at the file on disk. */
enum asset_state asset_saves_state(const struct asset_saves *saves, struct asset_save *save, uint64_t now);
/* Destroys the saves for which `is_over` returns true. */
void asset_saves_drop(struct asset_saves *saves, bool (*is_over)(void *user, struct asset_save *save), void *user);
