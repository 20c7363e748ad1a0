/* The folders that the project watches, and the source files that were seen in them. */
#pragma once

#include "base/list.h"
#include "build/files/watcher.h"
#include "build/turn.h"
#include "report/diagnostic.h"

/* A source file that was seen in a watched folder, or saved by the editor, and that may belong to no unit. */
struct unlisted_file {
    char *path;
    bool is_new; /* it appeared after its folder was first watched */
};
DEFINE_LIST(unlisted_file_list, struct unlisted_file *);

struct folders_options {
    const char *root;    /* the project's folder, resolved */
    const char *program; /* the game's executable, resolved; or null */
    struct turn *turn;
    struct diagnostic_list *notices; /* gets a notice if the system allows no more watches */
    watch_callback *on_event;
    void *user;
};

struct folders;

/* The options' strings and pointers are borrowed. */
struct folders *folders_create(const struct folders_options *options);
void folders_destroy(struct folders *self);

const char *folders_root(const struct folders *self);
const char *folders_program(const struct folders *self);
/* Whether a resolved path is the project's folder or lies in it. */
bool folders_is_inside(const struct folders *self, const char *path);

/* Watches a folder, and those above it in the project. If it was not watched yet, appends the paths in it to `found`,
 * which owns them and may be null. */
void folders_watch(struct folders *self, const char *folder, struct string_list *found);
/* Watches the folder that holds a file. */
void folders_watch_parent(struct folders *self, const char *file);
bool folders_is_watched(const struct folders *self, const char *folder);
/* Delivers now the events that have happened so far. */
void folders_drain(struct folders *self);

/* Remembers a file as unlisted, with `is_new` if this is the first sight of it. Null if it can't be a unit. */
struct unlisted_file *folders_note_unlisted(struct folders *self, const char *path, bool is_new);
struct unlisted_file *folders_find_unlisted(const struct folders *self, const char *path);
/* The unlisted files in no particular order, then null. Start with *cursor at 0. */
struct unlisted_file *folders_next_unlisted(const struct folders *self, size_t *cursor);

/* Whether the name is a source file's, and not a snippet's or a backup's. */
bool path_could_be_unit(const char *path);
/* How many leading folders two resolved paths have in common. */
size_t path_count_shared_folders(const char *a, const char *b);
/* Resolves all of a path but its last name. Returns the result if that is a symbolic link, else null. The caller frees
 * it. */
char *path_of_link(const char *directory, const char *spelled);
