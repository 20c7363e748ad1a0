/* Turns changes on disk and the editor's reports into saves. A change on disk is only noted at first. With `watch` it
 * is taken in the next turn of the loop; without, together with the next save that the editor reports. */
#include "base/file.h"
#include "base/memory.h"
#include "build/project/state.h"
#include "report/diagnostic.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPEN_FILE_PATIENCE_MS = 5000,   /* after which a file that is open but no longer written to counts as whole */
    REMOVED_FILE_PATIENCE_MS = 300, /* editors and git remove a file just before they write it anew */
    NEW_FOLDER_LIMIT = 256,
};

static void remember(struct string_map *paths, const char *path) {
    if (!map_get(paths, path)) {
        char *copy = string_copy(path);
        map_put(paths, copy, copy);
    }
}

static bool looks_like_code(const char *path) {
    return loose_could_be_unit(path) ||
           fnmatch("[!.]*.@(h|H|hh|hpp|hxx|h++|inl|inc|ipp|tpp|def)", path_name(path), FNM_EXTMATCH) == 0;
}

/* A failed compile may not have listed a header, because it was missing; its error names it, though. */
static bool lacks_file(const struct member *member, const char *path) {
    const struct object *object = member->object;
    for (size_t i = 0; object && !object->file.path && i < object->file.diagnostics.count; i++) {
        const char *message = object->file.diagnostics.items[i]->message;
        const char *after = strstr(message, path_name(path));
        after = after ? after + strlen(path_name(path)) : "";
        if (strstr(after, ": No such file") || strstr(after, "' file not found"))
            return true;
    }
    return false;
}

static bool any_lacks_file(const struct project *project, const char *path) {
    for (size_t i = 0; i < project->pending.count; i++)
        if (lacks_file(project->pending.items[i], path))
            return true;
    return false;
}

static bool retry_those_lacking(struct project *project, const char *path) {
    bool any = false;
    for (size_t i = 0; i < project->pending.count; i++) {
        struct member *member = project->pending.items[i];
        if (!member_uses(member, map_get(&project->sources, path)) && lacks_file(member, path)) {
            member->object->outdated = any = true;
            round_touch(member);
        }
    }
    return any;
}

/* Returns whether any unit in the game uses the source. */
static bool tell_users(struct project *project, struct source *source, enum refresh refresh) {
    if (refresh != REFRESH_SAME)
        source->written_at = ++project->clock;
    bool used = false;
    size_t cursor = 0;
    compiler_pause(project->compiler, true);
    for (struct member *member; (member = map_next(&source->users, &cursor));) {
        if (!member_is_active(member) || !member_uses(member, source))
            continue;
        used = true;
        const struct input *running = inputs_find(&member->running, source);
        /* Saving a file that has no edit, as Save All does, says nothing of the edits in a unit's other files. */
        bool edited = refresh == REFRESH_CHANGED || !running || !text_equal(running->text, source->text);
        if (edited && member->object && (!member->object->file.path || member->object->compiler_failed))
            member->object->outdated |= refresh != REFRESH_SAME || member->object->compiler_failed;
        /* Before the review, so that taking one file back frees those that were saved with it. */
        if (edited || !member->pending)
            round_touch(member);
        member_review(member);
    }
    compiler_pause(project->compiler, false);
    return used;
}

static void note_open(struct project *project, struct source *source, unsigned patience_ms) {
    if (!source->open_until)
        list_push(&project->writing, source);
    uv_update_time(project->loop);
    source->open_until = uv_now(project->loop) + patience_ms;
}

static void note_closed(struct project *project, struct source *source) {
    if (source->open_until)
        list_remove(&project->writing, source);
    source->open_until = 0;
}

/* Whether a file that no unit in the game uses is part of a plugin that has gone, or of something else that is built.
 */
static bool is_dormant(const struct project *project, const struct source *source, const char *path) {
    size_t cursor = 0;
    for (const struct member *member; source && (member = map_next(&source->users, &cursor));)
        if (member->image && member_uses(member, source))
            return true;
    for (size_t i = 0; i < project->databases.count; i++)
        if (map_get(&project->databases.items[i]->by_file, path))
            return stamp_of(path).changed > project->created;
    return false;
}

/* Returns whether the save matters. */
static bool take_save(struct project *project, const char *path) {
    if (language_of(path) != LANGUAGE_OTHER && renames_follow_links(project) && !map_get(&project->sources, path))
        return true;
    struct source *source = map_get(&project->sources, path);
    bool used = source && tell_users(project, source, source_refresh(source, true));
    if (!stamp_of(path).inode)
        return loose_saved(project, path);
    bool matters = retry_those_lacking(project, path) || used;
    if (!map_get(&project->members_by_file, path) && (source || looks_like_code(path))) {
        scan_retry(project);
        project->round.awaits_scan |= !scan_is_done(project);
        scan_hurry(project);
        project_wake(project, 0);
    }
    if (!used)
        matters |= loose_saved(project, path);
    if (matters) {
        round_note_saved(project, path);
    } else if (is_dormant(project, source, path) && !list_contains_string(&project->dormant, path)) {
        list_push(&project->dormant, string_copy(path));
        project_wake(project, 0);
    }
    return matters;
}

bool saves_check(struct project *project, struct source *source) {
    enum refresh refresh = source_refresh(source, false);
    if (refresh == REFRESH_SAME)
        return false;
    if (tell_users(project, source, refresh) && refresh == REFRESH_CHANGED) {
        round_note_saved(project, source->path);
        if (project->watch)
            round_open(project);
    }
    return true;
}

bool saves_take_written(struct project *project) {
    struct string_map written = project->written;
    project->written = (struct string_map){0};
    bool matters = false;
    size_t cursor = 0;
    for (const char *path; (path = map_next(&written, &cursor));)
        matters |= take_save(project, path);
    map_deinit(&written, free);
    cursor = 0;
    struct string_list stale = {0};
    for (struct source *source; project->lost_events && (source = map_next(&project->sources, &cursor));)
        if (!stamp_equal(source->stamp, stamp_of(source->path)))
            list_push(&stale, source->path);
    matters |= project->lost_events && renames_follow_links(project);
    project->lost_events = false;
    for (size_t i = 0; i < stale.count; i++)
        matters |= take_save(project, stale.items[i]);
    list_clear(&stale);
    return matters;
}

bool saves_is_writing(const struct project *project, const struct source *source) {
    return source->open_until > uv_now(project->loop);
}

static void note_written(struct project *project, const char *path) {
    struct source *source = map_get(&project->sources, path);
    if (source)
        note_closed(project, source);
    if (commands_concern(project, path))
        project->databases_changed = true;
    else if (source || looks_like_code(path) || any_lacks_file(project, path))
        remember(&project->written, path);
    else
        return;
    if (project->hooks.written)
        project->hooks.written(project->hooks.user, path);
    project_wake(project, 0);
}

/* Files may be put in a new folder before it is watched. A new build folder is of no interest. */
static void enter_folder(struct project *project, const char *folder) {
    if (!files_is_inside(project, folder) || watcher_has(project->watcher, folder) ||
        project->new_folders >= NEW_FOLDER_LIMIT ||
        fnmatch("@(.*|*[Bb]uild*|CMake*|*.dir|*.p|meson-*|_deps|node_modules)", path_name(folder), FNM_EXTMATCH) == 0)
        return;
    project->new_folders++;
    struct string_list found = {0};
    files_watch(project, folder, &found);
    for (size_t i = 0; i < found.count; i++) {
        struct stat status;
        if (lstat(found.items[i], &status) == 0 && S_ISDIR(status.st_mode))
            enter_folder(project, found.items[i]);
        else
            note_written(project, found.items[i]);
    }
    list_deinit(&found, free);
}

void saves_on_disk_event(void *user, enum watch_event event, const char *path) {
    struct project *project = user;
    struct source *source = path ? map_get(&project->sources, path) : NULL;
    if (source && source->saved_early) {
        source->saved_early = false;
        if (event == WATCH_WRITTEN && stamp_equal(source->stamp, stamp_of(path)))
            return;
    }
    if (source && event != WATCH_WRITTEN)
        source->written_at = ++project->clock;
    switch (event) {
    case WATCH_WRITING:
        if (source)
            note_open(project, source, OPEN_FILE_PATIENCE_MS);
        break;
    case WATCH_WRITTEN:
        note_written(project, path);
        break;
    case WATCH_REMOVED:
        note_written(project, path);
        if (source)
            note_open(project, source, REMOVED_FILE_PATIENCE_MS);
        break;
    case WATCH_NEW_FOLDER:
        enter_folder(project, path);
        break;
    case WATCH_LOST:
        project->lost_events = true;
        for (size_t i = 0; i < project->databases.count; i++) {
            const struct database *database = project->databases.items[i];
            project->databases_changed |= !stamp_equal(database->stamp, stamp_of(database->path));
        }
        project_wake(project, 0);
        break;
    }
}

void project_saved(struct project *project, const struct string_list *files) {
    watcher_drain(project->watcher);
    bool matters = false;
    for (size_t i = 0; i < files->count; i++) {
        char *path = path_resolve(project->folder, files->items[i]);
        char *noted = map_get(&project->written, path);
        struct source *source = map_get(&project->sources, path);
        if (noted)
            map_put(&project->written, path, NULL);
        if (source) {
            source->saved_early = source->open_until != 0;
            note_closed(project, source);
        }
        remember(&project->reported, path);
        matters |= take_save(project, path);
        free(noted);
        free(path);
    }
    /* An early save of a header matters only once the scan has found it, but it is now that the disk is to be taken. */
    if (matters || project->round.awaits_scan)
        saves_take_written(project);
    if (matters)
        round_open(project);
}

void project_reload(struct project *project, bool all) {
    watcher_drain(project->watcher);
    project->lost_events = true;
    saves_take_written(project);
    scan_retry(project);
    for (size_t i = 0; all && i < project->members.count; i++) {
        struct member *member = project->members.items[i];
        member->forced = member_is_active(member);
        member_review(member);
    }
    for (size_t i = 0; i < project->pending.count; i++) {
        struct member *member = project->pending.items[i];
        member->fresh = true;
        if (member->object && (!member->object->file.path || member->object->compiler_failed))
            member->object->outdated = true;
    }
    project->round.all |= all;
    project->round.awaits_scan |= !all && !scan_is_done(project);
    round_open(project);
}
