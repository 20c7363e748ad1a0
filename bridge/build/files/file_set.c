#include "build/files/file_set.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/lexer.h"
#include "build/compile/system_paths.h"

#include <stdlib.h>
#include <string.h>

enum {
    EARLY_FILE_LIMIT = 256 /* a larger project's build lists its headers, which is as quick to read */
};

void file_set_init(struct file_set *files, struct turn *turn, struct folders *folders, bool writes_are_saves) {
    *files = (struct file_set){
        .folders = folders, .writes.turn = turn, .writes_are_saves = writes_are_saves, .created = stamp_now()};
}

void file_set_deinit(struct file_set *files) {
    writes_deinit(&files->writes);
    map_clear(&files->spellings);
    set_clear(&files->system_spellings);
    map_deinit(&files->by_path, source_file_destroy);
    map_deinit(&files->early, source_file_destroy);
}

uint64_t file_set_tick(struct file_set *files) {
    return ++files->clock;
}

struct source_file *file_set_find(const struct file_set *files, const char *path) {
    return map_get(&files->by_path, path);
}

static struct source_file *take_early_or_read(struct file_set *files, const char *path) {
    struct source_file *source = map_get(&files->early, path);
    if (!source)
        return source_file_create(path);
    map_put(&files->early, source->path, NULL);
    source_file_refresh(source, true);
    return source;
}

struct source_file *file_set_add(struct file_set *files, const char *path) {
    struct source_file *source = file_set_find(files, path);
    if (source || !stamp_of(path).inode)
        return source;
    /* The file is watched before it is read, so that no write falls between the two. */
    folders_watch_parent(files->folders, path);
    source = take_early_or_read(files, path);
    if (!source)
        return NULL;
    /* A file that was moved into place since the start may carry any modification time. */
    if (source->first == source->text && source->stamp.changed > files->created &&
        source->stamp.changed > source->first_from)
        source->first_from = source->stamp.changed;
    source->found_at = file_set_tick(files);
    map_put(&files->by_path, source->path, source);
    return source;
}

/* Returns false if the file is missing. */
static bool resolve_uncached(struct file_set *files, const char *directory, const char *spelled, uint64_t key,
                             struct source_file_list *sources, uint64_t mark) {
    char *path = path_resolve(directory, spelled);
    bool is_system = path_is_system(folders_root(files->folders), path);
    struct source_file *source = is_system ? NULL : file_set_add(files, path);
    free(path);
    if (is_system)
        set_add(&files->system_spellings, key);
    if (!source)
        return is_system;
    source_file_list_add(sources, source, mark);
    /* A link may be pointed elsewhere, or replaced by a save, so it is an input besides the file that it leads to. */
    char *link_path = path_of_link(directory, spelled);
    struct source_file *link = link_path ? file_set_add(files, link_path) : NULL;
    free(link_path);
    if (!link)
        map_put(&files->spellings, key, source);
    else if (language_of(link->path) == LANGUAGE_OTHER)
        source_file_list_add(sources, link, mark);
    return true;
}

bool file_set_resolve(struct file_set *files, const char *directory, const struct string_list *spelled,
                      struct source_file_list *sources) {
    uint64_t directory_hash = memory_hash(0, directory, strlen(directory)), mark = file_set_tick(files);
    for (size_t i = 0; i < sources->count; i++)
        sources->items[i]->mark = mark;
    bool is_complete = true;
    for (size_t i = 0; i < spelled->count; i++) {
        const char *path = spelled->items[i];
        uint64_t key = memory_hash(path[0] == '/' ? 0 : directory_hash, path, strlen(path));
        if (set_contains(&files->system_spellings, key))
            continue;
        struct source_file *source = map_get(&files->spellings, key);
        if (source)
            source_file_list_add(sources, source, mark);
        else
            is_complete &= resolve_uncached(files, directory, path, key, sources, mark);
    }
    return is_complete;
}

static void read_includes(struct file_set *files, const struct source_file *source, const struct string_list *search);

/* Returns whether the header is in this folder. */
static bool read_header(struct file_set *files, const char *folder, const char *name,
                        const struct string_list *search) {
    char *path = path_resolve(folder, name);
    bool is_read = file_set_find(files, path) || map_get(&files->early, path);
    struct source_file *source = !is_read && folders_is_inside(files->folders, path) ? source_file_create(path) : NULL;
    free(path);
    if (source) {
        map_put(&files->early, source->path, source);
        read_includes(files, source, search);
    }
    return is_read || source;
}

static void read_includes(struct file_set *files, const struct source_file *source, const struct string_list *search) {
    struct lexer lexer = lexer_start(source->text->bytes);
    char *beside = path_directory(source->path);
    for (char *name; files->early.count < EARLY_FILE_LIMIT && lexer_next_leading_include(&lexer, &name); free(name)) {
        bool is_found = !name || read_header(files, beside, name, search);
        for (size_t i = 0; !is_found && i < search->count; i++)
            is_found = read_header(files, search->items[i], name, search);
    }
    free(beside);
}

void file_set_read_includes(struct file_set *files, const struct source_file *source, const struct command *command) {
    struct string_list search = {0};
    command_folders(command, "-iquote", &search);
    command_folders(command, "-I", &search);
    read_includes(files, source, &search);
    list_deinit(&search, free);
}

bool file_set_was_saved(const struct file_set *files, const struct source_file *source) {
    /* The game runs an edit of it, which may date from an earlier bridge. */
    if (source->applied.count && source->applied.items[source->applied.count - 1].generation)
        return true;
    return files->writes_are_saves ? source->stamp.changed > files->created
                                   : writes_was_reported(&files->writes, source->path);
}
