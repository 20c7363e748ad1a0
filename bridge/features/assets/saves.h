/* The assets that were saved and that the game has not loaded yet: whether each is whole, and what code it was saved
 * with.
 *
 * A save lasts from its first write until the file is closed. Code that is written during it, or within GATHER_MS on
 * either side, is its companion. So an asset is ripe only that long after its last write, when all its companions are
 * known. Times are the loop's. */
#pragma once

#include "base/list.h"
#include "base/map.h"

enum {
    ASSET_GATHER_MS = 100
};

enum asset_state {
    ASSET_OPEN,   /* a writer is at it */
    ASSET_FRESH,  /* whole, but code may still join it */
    ASSET_RIPE,   /* whole */
    ASSET_MISSING /* removed, and not written anew */
};

struct asset_save {
    char *file;
    uint64_t began, ended;
    bool is_open;                  /* when it was last heard of or looked at */
    struct string_list companions; /* paths */
    bool is_sent;                  /* to the game, in the batch for ... */
    uint32_t pause;                /* ... this pause, or 0 */
    bool is_outdated;              /* written again since it was sent */
    bool told_of_wait;
};
DEFINE_LIST(asset_save_list, struct asset_save *);
DEFINE_MAP(asset_save_map, const char *, struct asset_save *);
DEFINE_LIST(mention_list, struct mention *);

/* Zeroed, it is empty. */
struct asset_saves {
    struct asset_save_list all; /* oldest first */

    /* Private. */
    struct asset_save_map by_file;
    struct mention_list recent_code, announced;
};

void asset_saves_deinit(struct asset_saves *saves);

void asset_saves_note_asset(struct asset_saves *saves, const char *file, bool is_open, uint64_t now);
void asset_saves_note_code(struct asset_saves *saves, const char *file, uint64_t now);
/* The editor is about to write this file, and will report it with the others of that save. */
void asset_saves_announce(struct asset_saves *saves, const char *file, uint64_t now);
/* The editor has saved these files together. */
void asset_saves_report(struct asset_saves *saves, const struct string_list *files, uint64_t now);

struct asset_save *asset_saves_find(const struct asset_saves *saves, const char *file);
enum asset_state asset_saves_state(const struct asset_saves *saves, struct asset_save *save, uint64_t now);
/* Destroys those for which `is_over` holds. */
void asset_saves_drop(struct asset_saves *saves, bool (*is_over)(void *user, struct asset_save *save), void *user);
