/* The files that the project knows, and the folders that it watches for them. System headers are neither. */
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/messages.h"
#include "build/project/state.h"
#include "report/diagnostic.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool files_is_inside(const struct project *project, const char *path) {
    size_t length = project->folder[1] ? strlen(project->folder) : 0;
    return strncmp(path, project->folder, length) == 0 && (path[length] == '/' || !path[length]);
}

bool project_owns(const struct project *project, const char *file) {
    return map_get(&project->sources, file) ||
           (files_is_inside(project, file) && !path_is_system(project->folder, file));
}

static void list_files(struct project *project, const char *folder, struct string_list *found) {
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        if (item->d_name[0] == '.' || (!found && language_of(item->d_name) == LANGUAGE_OTHER))
            continue;
        char *path = string_format("%s/%s", folder, item->d_name);
        loose_note(project, path, false);
        if (found)
            list_push(found, path);
        else
            free(path);
    }
    if (listing)
        closedir(listing);
}

void files_watch(struct project *project, const char *folder, struct string_list *found) {
    if (watcher_has(project->watcher, folder))
        return;
    int error = watcher_add(project->watcher, folder);
    if (error && !project->watch_failed) {
        diagnostic_add(&project->notices, DIAGNOSTIC_WATCH_FAILED,
                       (struct location){.file = project->program ? project->program : folder},
                       "Saves in %s won't be noticed, as the system allows no more watches (%s).", folder,
                       strerror(error));
        project_wake(project, 0);
    }
    project->watch_failed |= error != 0;
    list_files(project, folder, found);
    /* The folders above it in the project tell when it is removed and made again, and of new ones beside it. */
    char *parent = path_directory(folder);
    if (files_is_inside(project, parent))
        files_watch(project, parent, NULL);
    free(parent);
}

struct source *files_add(struct project *project, const char *path) {
    struct source *source = map_get(&project->sources, path);
    if (source || !stamp_of(path).inode)
        return source;
    /* Watched before it is read, so that no write falls between the two. */
    char *folder = path_directory(path);
    files_watch(project, folder, NULL);
    free(folder);
    source = early_take(project, path);
    if (source) {
        /* A file that was moved into place since the start may carry any modification time. */
        if (source->first == source->text && source->stamp.changed > project->created &&
            source->stamp.changed > source->first_from)
            source->first_from = source->stamp.changed;
        source->found_at = ++project->clock;
        map_put(&project->sources, source->path, source);
    }
    return source;
}

/* A link may be pointed elsewhere, or replaced by a save, so it is a source besides the file that it leads to. */
static struct source *add_link(struct project *project, const char *directory, const char *spelled) {
    char *parent = path_directory(spelled), *folder = path_resolve(directory, parent);
    char *path = string_format("%s/%s", folder, path_name(spelled));
    struct stat status;
    struct source *link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? files_add(project, path) : NULL;
    free(path);
    free(folder);
    free(parent);
    return link;
}

/* A source, the project itself for a system header, or null for a missing file. */
static void *look_up(struct project *project, uint64_t directory_hash, const char *directory, const char *spelled,
                     struct source **link) {
    uint64_t key = memory_hash(spelled[0] == '/' ? 0 : directory_hash, spelled, strlen(spelled));
    void *found = map_get(&project->spellings, key);
    if (found)
        return found;
    char *path = path_resolve(directory, spelled);
    found = path_is_system(project->folder, path) ? (void *)project : files_add(project, path);
    *link = found && found != project ? add_link(project, directory, spelled) : NULL;
    if (!*link)
        map_put(&project->spellings, key, found);
    free(path);
    return found;
}

bool files_resolve(struct project *project, const char *directory, const struct string_list *spelled,
                   struct source_list *sources) {
    uint64_t directory_hash = memory_hash(0, directory, strlen(directory)), listed = ++project->clock;
    for (size_t i = 0; i < sources->count; i++)
        sources->items[i]->mark = listed;
    bool complete = true;
    for (size_t i = 0; i < spelled->count; i++) {
        struct source *link = NULL;
        void *found = look_up(project, directory_hash, directory, spelled->items[i], &link);
        struct source *source = found == project ? NULL : found;
        complete &= found != NULL;
        if (source && source->mark != listed) {
            source->mark = listed;
            list_push(sources, source);
        }
        if (link && link->mark != listed && language_of(link->path) == LANGUAGE_OTHER) {
            link->mark = listed;
            list_push(sources, link);
        }
    }
    return complete;
}
