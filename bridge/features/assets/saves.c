#include "features/assets/saves.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ANNOUNCED_MS = 2000, /* for the editor's report to come */
    SILENT_MS = 5000     /* after which a writer that only the events know of counts as done */
};

struct mention {
    uint64_t until;
    char file[];
};

static void save_destroy(struct asset_save *self) {
    list_deinit(&self->companions, free);
    free(self->file);
    free(self);
}

void asset_saves_deinit(struct asset_saves *saves) {
    list_deinit(&saves->all, save_destroy);
    map_clear(&saves->by_file);
    list_deinit(&saves->recent_code, free);
    list_deinit(&saves->announced, free);
}

/* Takes out those that have run out, and that of `file`. */
static void forget_mentions(struct mention_list *mentions, const char *file, uint64_t now) {
    struct mention_list all = *mentions;
    *mentions = (struct mention_list){0};
    for (size_t i = 0; i < all.count; i++) {
        struct mention *mention = all.items[i];
        if (mention->until < now || string_equal(mention->file, file))
            free(mention);
        else
            list_push(mentions, mention);
    }
    list_clear(&all);
}

static void add_mention(struct mention_list *mentions, const char *file, uint64_t now, unsigned ms) {
    forget_mentions(mentions, file, now);
    struct mention *mention = memory_alloc(sizeof *mention + strlen(file) + 1);
    mention->until = now + ms;
    memcpy(mention->file, file, strlen(file) + 1);
    list_push(mentions, mention);
}

static void add_companion(struct asset_save *save, const char *file) {
    if (!list_contains_string(&save->companions, file))
        list_push(&save->companions, string_copy(file));
}

struct asset_save *asset_saves_find(const struct asset_saves *saves, const char *file) {
    return map_get(&saves->by_file, file);
}

void asset_saves_note_asset(struct asset_saves *saves, const char *file, bool is_open, uint64_t now) {
    struct asset_save *save = asset_saves_find(saves, file);
    if (!save) {
        save = memory_copy(&(struct asset_save){.file = string_copy(file), .began = now}, sizeof *save);
        list_push(&saves->all, save);
        map_put(&saves->by_file, save->file, save);
    }
    save->began = save->is_open ? save->began : now;
    save->ended = now;
    save->is_open = is_open;
    save->is_outdated = save->is_sent;
    save->told_of_wait = false;
    forget_mentions(&saves->recent_code, NULL, now);
    for (size_t i = 0; i < saves->recent_code.count; i++)
        add_companion(save, saves->recent_code.items[i]->file);
}

void asset_saves_note_code(struct asset_saves *saves, const char *file, uint64_t now) {
    add_mention(&saves->recent_code, file, now, ASSET_GATHER_MS);
    for (size_t i = 0; i < saves->all.count; i++) {
        struct asset_save *save = saves->all.items[i];
        if (save->is_open || now <= save->ended + ASSET_GATHER_MS)
            add_companion(save, file);
    }
}

void asset_saves_announce(struct asset_saves *saves, const char *file, uint64_t now) {
    add_mention(&saves->announced, file, now, ANNOUNCED_MS);
}

void asset_saves_report(struct asset_saves *saves, const struct string_list *files, uint64_t now) {
    for (size_t i = 0; i < files->count; i++) {
        forget_mentions(&saves->announced, files->items[i], now);
        struct asset_save *save = asset_saves_find(saves, files->items[i]);
        for (size_t j = 0; save && j < files->count; j++)
            if (!asset_saves_find(saves, files->items[j]))
                add_companion(save, files->items[j]);
    }
}

static bool is_announced(const struct asset_saves *saves, const char *file, uint64_t now) {
    for (size_t i = 0; i < saves->announced.count; i++) {
        const struct mention *mention = saves->announced.items[i];
        if (now <= mention->until && string_equal(mention->file, file))
            return true;
    }
    return false;
}

/* The kernel refuses a read lease on a file that any process has open for writing. That also knows of a writer who
 * began before the watch did, and of one who has stalled. Leases are only for the file's owner, though, and not on all
 * file systems. One that is broken in the moment it is held sends a signal, so that is made one that is ignored. */
static bool has_writer(const struct asset_save *save, uint64_t now) {
    int descriptor = open(save->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_leased =
        descriptor >= 0 && fcntl(descriptor, F_SETSIG, SIGURG) == 0 && fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0;
    bool is_refused = !is_leased && errno == EAGAIN;
    if (descriptor >= 0)
        close(descriptor);
    return is_refused || (!is_leased && save->is_open && now < save->ended + SILENT_MS);
}

enum asset_state asset_saves_state(const struct asset_saves *saves, struct asset_save *save, uint64_t now) {
    bool exists = access(save->file, F_OK) == 0, is_open = exists && has_writer(save, now);
    if (save->is_open && !is_open) /* the event of its closing may be still to come */
        save->ended = now;
    save->is_open = is_open;
    bool is_fresh = now <= save->ended + ASSET_GATHER_MS || is_announced(saves, save->file, now);
    if (is_open || (!exists && is_fresh))
        return ASSET_OPEN;
    return !exists ? ASSET_MISSING : is_fresh ? ASSET_FRESH : ASSET_RIPE;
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
