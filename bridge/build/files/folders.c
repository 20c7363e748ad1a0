#include "build/files/folders.h"

#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"
#include "build/compile/command.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

DEFINE_MAP(unlisted_file_map, const char *, struct unlisted_file *);

struct folders {
    struct folders_options options;
    struct watcher *watcher;
    bool has_failed; /* to add a watch, which is reported only once */
    struct unlisted_file_map unlisted;
};

struct folders *folders_create(const struct folders_options *options) {
    struct folders *self = memory_alloc(sizeof *self);
    self->options = *options;
    self->watcher = watcher_create(options->turn->timer.loop, options->on_event, options->user);
    return self;
}

static void unlisted_file_destroy(struct unlisted_file *file) {
    free(file->path);
    free(file);
}

void folders_destroy(struct folders *self) {
    watcher_destroy(self->watcher);
    map_deinit(&self->unlisted, unlisted_file_destroy);
    free(self);
}

const char *folders_root(const struct folders *self) {
    return self->options.root;
}

const char *folders_program(const struct folders *self) {
    return self->options.program;
}

bool folders_is_inside(const struct folders *self, const char *path) {
    const char *root = self->options.root;
    size_t length = root[1] ? strlen(root) : 0;
    return strncmp(path, root, length) == 0 && (path[length] == '/' || !path[length]);
}

static void list_files(struct folders *self, const char *folder, struct string_list *found) {
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        if (item->d_name[0] == '.' || (!found && language_of(item->d_name) == LANGUAGE_OTHER))
            continue;
        char *path = string_format("%s/%s", folder, item->d_name);
        folders_note_unlisted(self, path, false);
        if (found)
            list_push(found, path);
        else
            free(path);
    }
    if (listing)
        closedir(listing);
}

void folders_watch(struct folders *self, const char *folder, struct string_list *found) {
    if (watcher_has(self->watcher, folder))
        return;
    int error = watcher_add(self->watcher, folder);
    if (error && !self->has_failed) {
        diagnostic_add(self->options.notices, DIAGNOSTIC_WATCH_FAILED,
                       (struct location){.file = self->options.program ? self->options.program : folder},
                       "Saves in %s won't be noticed, as the system allows no more watches (%s).", folder,
                       strerror(error));
        turn_request(self->options.turn, 0);
    }
    self->has_failed |= error != 0;
    list_files(self, folder, found);
    /* The parent's watch tells when this folder is removed and made again, and when a new one appears beside it. */
    char *parent = path_directory(folder);
    if (folders_is_inside(self, parent))
        folders_watch(self, parent, NULL);
    free(parent);
}

void folders_watch_parent(struct folders *self, const char *file) {
    char *folder = path_directory(file);
    folders_watch(self, folder, NULL);
    free(folder);
}

bool folders_is_watched(const struct folders *self, const char *folder) {
    return watcher_has(self->watcher, folder);
}

void folders_drain(struct folders *self) {
    watcher_drain(self->watcher);
}

struct unlisted_file *folders_note_unlisted(struct folders *self, const char *path, bool is_new) {
    struct unlisted_file *file = folders_find_unlisted(self, path);
    if (file || !path_could_be_unit(path))
        return file;
    file = memory_alloc(sizeof *file);
    *file = (struct unlisted_file){string_copy(path), is_new};
    map_put(&self->unlisted, file->path, file);
    return file;
}

struct unlisted_file *folders_find_unlisted(const struct folders *self, const char *path) {
    return map_get(&self->unlisted, path);
}

struct unlisted_file *folders_next_unlisted(const struct folders *self, size_t *cursor) {
    return map_next(&self->unlisted, cursor);
}

bool path_could_be_unit(const char *path) {
    return language_of(path) != LANGUAGE_OTHER &&
           fnmatch("@(.*|#*|*.snippet.*|*.@(orig|bak|old|tmp).*|*_@(BASE|LOCAL|REMOTE|BACKUP)_[0-9]*|flycheck_*)",
                   path_name(path), FNM_EXTMATCH) != 0;
}

size_t path_count_shared_folders(const char *a, const char *b) {
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

char *path_of_link(const char *directory, const char *spelled) {
    char *parent = path_directory(spelled), *folder = path_resolve(directory, parent);
    char *path = string_format("%s/%s", folder, path_name(spelled));
    free(folder);
    free(parent);
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        return path;
    free(path);
    return NULL;
}
