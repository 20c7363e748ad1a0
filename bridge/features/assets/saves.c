#include "features/assets/saves.h"

#include "base/memory.h"
#include "features/assets/writers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ANNOUNCED_MS = 2000, /* how long an announced file waits for the editor's report */
    SILENT_MS = 5000     /* a writer that only events tell of counts as done after so long without a write */
};

/* A path that is remembered for a while. */
struct timed_path {
    uint64_t until;
    char file[];
};

static void save_destroy(struct asset_save *self) {
    list_deinit(&self->sources, free);
    free(self->file);
    free(self);
}

void asset_saves_deinit(struct asset_saves *saves) {
    list_deinit(&saves->all, save_destroy);
    map_clear(&saves->by_file);
    list_deinit(&saves->recent_code, free);
    list_deinit(&saves->announced, free);
}

/* Removes the paths whose time has run out, and `file`. */
static void forget_paths(struct timed_path_list *paths, const char *file, uint64_t now) {
    struct timed_path_list all = *paths;
    *paths = (struct timed_path_list){0};
    for (size_t i = 0; i < all.count; i++) {
        struct timed_path *timed_path = all.items[i];
        if (timed_path->until < now || string_equal(timed_path->file, file))
            free(timed_path);
        else
            list_push(paths, timed_path);
    }
    list_clear(&all);
}

static void add_timed_path(struct timed_path_list *paths, const char *file, uint64_t now, unsigned ms) {
    forget_paths(paths, file, now);
    struct timed_path *timed_path = memory_alloc(sizeof *timed_path + strlen(file) + 1);
    timed_path->until = now + ms;
    memcpy(timed_path->file, file, strlen(file) + 1);
    list_push(paths, timed_path);
}

static struct asset_save *find_save(const struct asset_saves *saves, const char *file) {
    return map_get(&saves->by_file, file);
}

void asset_saves_note_asset(struct asset_saves *saves, const char *file, bool is_open, uint64_t now) {
    struct asset_save *save = find_save(saves, file);
    if (!save) {
        save = memory_copy(&(struct asset_save){.file = string_copy(file), .began = now}, sizeof *save);
        list_push(&saves->all, save);
        map_put(&saves->by_file, save->file, save);
    }
    save->began = save->is_open ? save->began : now;
    save->ended = now;
    save->is_open = is_open;
    save->is_outdated = save->is_sent;
    save->is_wait_reported = false;
    forget_paths(&saves->recent_code, NULL, now);
    for (size_t i = 0; i < saves->recent_code.count; i++)
        strings_add(&save->sources, saves->recent_code.items[i]->file);
}

void asset_saves_note_code(struct asset_saves *saves, const char *file, uint64_t now) {
    add_timed_path(&saves->recent_code, file, now, ASSET_GATHER_MS);
    for (size_t i = 0; i < saves->all.count; i++) {
        struct asset_save *save = saves->all.items[i];
        if (save->is_open || now <= save->ended + ASSET_GATHER_MS)
            strings_add(&save->sources, file);
    }
}

void asset_saves_announce(struct asset_saves *saves, const char *file, uint64_t now) {
    add_timed_path(&saves->announced, file, now, ANNOUNCED_MS);
}

void asset_saves_report(struct asset_saves *saves, const struct string_list *files, uint64_t now) {
    for (size_t i = 0; i < files->count; i++) {
        forget_paths(&saves->announced, files->items[i], now);
        struct asset_save *save = find_save(saves, files->items[i]);
        for (size_t j = 0; save && j < files->count; j++)
            if (!find_save(saves, files->items[j]))
                strings_add(&save->sources, files->items[j]);
    }
}

static bool is_announced(const struct asset_saves *saves, const char *file, uint64_t now) {
    for (size_t i = 0; i < saves->announced.count; i++) {
        const struct timed_path *timed_path = saves->announced.items[i];
        if (now <= timed_path->until && string_equal(timed_path->file, file))
            return true;
    }
    return false;
}

/* If the system can't tell, the file's events do. */
static bool has_writer(const struct asset_save *save, uint64_t now) {
    enum writers writers = file_writers(save->file);
    return writers == WRITERS_SOME || (writers == WRITERS_UNKNOWN && save->is_open && now < save->ended + SILENT_MS);
}

enum asset_state asset_saves_state(const struct asset_saves *saves, struct asset_save *save, uint64_t now) {
    bool exists = access(save->file, F_OK) == 0, is_open = exists && has_writer(save, now);
    if (save->is_open && !is_open) /* the event of its closing may be still to come */
        save->ended = now;
    save->is_open = is_open;
    bool is_recent = now <= save->ended + ASSET_GATHER_MS || is_announced(saves, save->file, now);
    if (is_open || (!exists && is_recent))
        return ASSET_WRITING;
    return !exists ? ASSET_MISSING : is_recent ? ASSET_RECENT : ASSET_READY;
}

void asset_saves_drop(struct asset_saves *saves, bool (*is_over)(void *user, struct asset_save *save), void *user) {
    struct asset_save_list all = saves->all;
    saves->all = (struct asset_save_list){0};
    for (size_t i = 0; i < all.count; i++) {
        struct asset_save *save = all.items[i];
        if (is_over(user, save)) {
            map_put(&saves->by_file, save->file, NULL);
            save_destroy(save);
        } else {
            list_push(&saves->all, save);
        }
    }
    list_clear(&all);
}
