#include "build/rounds/saves.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/new_files/renames.h"
#include "build/units/pending.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    OPEN_FILE_PATIENCE_MS = 5000,   /* after which a file that is open but no longer written to counts as whole */
    REMOVED_FILE_PATIENCE_MS = 300, /* editors and git remove a file just before they write it anew */
    NEW_FOLDER_LIMIT = 256,
};

struct saves {
    struct unit_set *units;
    struct file_set *files;
    struct header_scan *scan;
    struct new_files *new_files;
    void (*written)(void *user, const char *file);
    void *user;
    struct source_link_list links;
    struct string_list dormant;
    bool lost_events; /* so any file may have changed */
    unsigned new_folders;
};

struct saves *saves_create(struct unit_set *units, struct header_scan *scan, struct new_files *new_files,
                           void (*written)(void *user, const char *file), void *user) {
    struct saves *self = memory_alloc(sizeof *self);
    *self = (struct saves){
        .units = units, .files = units->files, .scan = scan, .new_files = new_files, .written = written, .user = user};
    return self;
}

void saves_destroy(struct saves *self) {
    source_links_deinit(&self->links);
    list_deinit(&self->dormant, free);
    free(self);
}

void saves_watch_link(struct saves *self, struct unit *unit) {
    source_links_add(&self->links, unit);
}

static bool looks_like_code(const char *path) {
    return path_could_be_unit(path) ||
           fnmatch("[!.]*.@(h|H|hh|hpp|hxx|h++|inl|inc|ipp|tpp|def)", path_name(path), FNM_EXTMATCH) == 0;
}

/* A compile that failed on a missing header has not listed that header, but its error names it. */
static bool lacks_file(const struct unit *unit, const char *path) {
    const struct object_file *object = unit->edit.object;
    for (size_t i = 0; object && !object->path && i < object->diagnostics.count; i++) {
        const char *after = strstr(object->diagnostics.items[i]->message, path_name(path));
        after = after ? after + strlen(path_name(path)) : "";
        if (strstr(after, ": No such file") || strstr(after, "' file not found"))
            return true;
    }
    return false;
}

static bool any_unit_lacks_file(const struct unit_set *units, const char *path) {
    for (size_t i = 0; i < units->pending.count; i++)
        if (lacks_file(units->pending.items[i], path))
            return true;
    return false;
}

/* Returns whether there are any such units. */
static bool retry_units_that_lack(struct unit_set *units, const char *path) {
    bool any = false;
    for (size_t i = 0; i < units->pending.count; i++) {
        struct unit *unit = units->pending.items[i];
        if (!unit_uses(unit, file_set_find(units->files, path)) && lacks_file(unit, path)) {
            unit->edit.object->outdated = any = true;
            unit_touch(unit);
        }
    }
    return any;
}

/* Whether a file that no active unit uses is part of a plugin that was unloaded, or of something else that is built. */
static bool is_dormant(const struct saves *self, const struct source_file *source, const char *path) {
    size_t cursor = 0;
    for (const struct unit *unit; source && (unit = map_next(&source->users, &cursor));)
        if (unit->image && unit_uses(unit, source))
            return true;
    return command_set_lists(self->units->commands, path) && stamp_of(path).changed > self->files->created;
}

/* Returns whether the save calls for a round. */
static bool take_save(struct saves *self, const char *path) {
    struct unit_set *units = self->units;
    if (language_of(path) != LANGUAGE_OTHER && source_links_follow(&self->links) && !file_set_find(self->files, path))
        return true;
    struct source_file *source = file_set_find(self->files, path);
    bool is_used = source && pending_note_saved(units, source, source_file_refresh(source, true));
    if (!stamp_of(path).inode)
        return new_files_note_saved(self->new_files, path);
    bool matters = retry_units_that_lack(units, path) || is_used;
    bool may_be_header = !unit_set_first_of(units, path) && (source || looks_like_code(path));
    if (may_be_header) {
        header_scan_retry(self->scan);
        header_scan_hold_rounds(self->scan);
        header_scan_hurry(self->scan);
        turn_request(units->turn, 0);
    }
    if (!is_used)
        matters |= new_files_note_saved(self->new_files, path);
    if (matters) {
        save_log_add_path(&units->saves, path);
    } else if (is_dormant(self, source, path) && !list_contains_string(&self->dormant, path)) {
        list_push(&self->dormant, string_copy(path));
        turn_request(units->turn, 0);
    }
    return matters;
}

/* Compares the stamp of every known file. Returns whether a change calls for a round. */
static bool take_unnoticed_writes(struct saves *self) {
    struct string_list changed = {0};
    size_t cursor = 0;
    for (struct source_file *source; (source = map_next(&self->files->by_path, &cursor));)
        if (!stamp_equal(source->stamp, stamp_of(source->path)))
            list_push(&changed, source->path);
    bool matters = source_links_follow(&self->links);
    for (size_t i = 0; i < changed.count; i++)
        matters |= take_save(self, changed.items[i]);
    list_clear(&changed);
    return matters;
}

/* Returns whether any of the writes calls for a round. */
static bool take_writes(struct saves *self) {
    struct string_map written = writes_take_finished(&self->files->writes);
    bool matters = false;
    size_t cursor = 0;
    for (const char *path; (path = map_next(&written, &cursor));)
        matters |= take_save(self, path);
    map_deinit(&written, free);
    if (self->lost_events) {
        self->lost_events = false;
        matters |= take_unnoticed_writes(self);
    }
    return matters;
}

void saves_take_writes(struct saves *self) {
    if (self->files->writes_are_saves && take_writes(self))
        save_log_open_round(&self->units->saves);
}

void saves_take_all(struct saves *self) {
    folders_drain(self->files->folders);
    self->lost_events = true;
    take_writes(self);
}

void saves_take_reported(struct saves *self, const struct string_list *files) {
    folders_drain(self->files->folders);
    bool matters = false;
    for (size_t i = 0; i < files->count; i++) {
        char *path = path_resolve(folders_root(self->files->folders), files->items[i]);
        struct source_file *source = file_set_find(self->files, path);
        if (source) {
            source->saved_early = source->open_until != 0;
            writes_note_closed(&self->files->writes, source);
        }
        writes_note_reported(&self->files->writes, path);
        matters |= take_save(self, path);
        free(path);
    }
    /* The save of a header matters only once the scan has found the header, but the writes that go with that save are
     * those made until now. */
    if (matters || header_scan_holds_rounds(self->scan))
        take_writes(self);
    if (matters)
        save_log_open_round(&self->units->saves);
}

static void note_written(struct saves *self, const char *path) {
    struct source_file *source = file_set_find(self->files, path);
    if (source)
        writes_note_closed(&self->files->writes, source);
    if (!command_set_note_written(self->units->commands, path)) {
        if (!source && !looks_like_code(path) && !any_unit_lacks_file(self->units, path))
            return;
        writes_note_finished(&self->files->writes, path);
    }
    if (self->written)
        self->written(self->user, path);
    turn_request(self->units->turn, 0);
}

/* Files may be put in a new folder before it is watched. A new build folder is of no interest. */
static void enter_new_folder(struct saves *self, const char *folder) {
    struct folders *folders = self->files->folders;
    if (!folders_is_inside(folders, folder) || folders_is_watched(folders, folder) ||
        self->new_folders >= NEW_FOLDER_LIMIT ||
        fnmatch("@(.*|*[Bb]uild*|CMake*|*.dir|*.p|meson-*|_deps|node_modules)", path_name(folder), FNM_EXTMATCH) == 0)
        return;
    self->new_folders++;
    struct string_list found = {0};
    folders_watch(folders, folder, &found);
    for (size_t i = 0; i < found.count; i++) {
        struct stat status;
        if (lstat(found.items[i], &status) == 0 && S_ISDIR(status.st_mode))
            enter_new_folder(self, found.items[i]);
        else
            note_written(self, found.items[i]);
    }
    list_deinit(&found, free);
}

void saves_note_event(struct saves *self, enum watch_event event, const char *path) {
    struct source_file *source = path ? file_set_find(self->files, path) : NULL;
    if (source && source->saved_early) {
        source->saved_early = false;
        if (event == WATCH_WRITTEN && stamp_equal(source->stamp, stamp_of(path)))
            return;
    }
    if (source && event != WATCH_WRITTEN)
        source->written_at = file_set_tick(self->files);
    switch (event) {
    case WATCH_WRITING:
        if (source)
            writes_note_open(&self->files->writes, source, OPEN_FILE_PATIENCE_MS);
        break;
    case WATCH_WRITTEN:
        note_written(self, path);
        break;
    case WATCH_REMOVED:
        note_written(self, path);
        if (source)
            writes_note_open(&self->files->writes, source, REMOVED_FILE_PATIENCE_MS);
        break;
    case WATCH_NEW_FOLDER:
        enter_new_folder(self, path);
        break;
    case WATCH_LOST:
        self->lost_events = true;
        command_set_check_stamps(self->units->commands);
        turn_request(self->units->turn, 0);
        break;
    }
}

struct string_list saves_take_dormant(struct saves *self) {
    struct string_list dormant = self->dormant;
    self->dormant = (struct string_list){0};
    return dormant;
}

bool saves_is_unreported(const struct saves *self, const char *file) {
    const struct source_file *source = file_set_find(self->files, file);
    const struct save_log *log = &self->units->saves;
    if (!source)
        return false;
    if (writes_is_open(&self->files->writes, source) || (save_log_is_open(log) && log->progress_due))
        return true;
    struct buffer text = {0};
    bool differs =
        writes_is_waiting(&self->files->writes, file) && file_read(file, SOURCE_SIZE_LIMIT, &text) &&
        (text.size != source->text->size || memcmp(buffer_string(&text), source->text->bytes, text.size) != 0);
    buffer_deinit(&text);
    return differs;
}
