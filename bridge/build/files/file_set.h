/* The sources and headers that the project knows. Each is read once it is known, and its folder is watched. The
 * system's headers are left out, as nobody edits them during a game. */
#pragma once

#include "build/compile/command.h"
#include "build/files/folders.h"
#include "build/files/source_file.h"
#include "build/files/writes.h"

struct file_set {
    struct folders *folders;
    struct writes writes;
    bool writes_are_saves; /* otherwise a write only joins the next save that the editor reports */
    int64_t created;       /* stamp_now() */
    uint64_t clock;
    struct source_file_map by_path;
    struct source_file_map early; /* by path too: see file_set_read_includes() */

    /* What the compilers' spellings of paths have led to, by their hash. Resolving a path takes system calls. */
    DEFINE_MAP(source_file_by_number, uint64_t, struct source_file *) spellings;
    struct number_set system_spellings;
};

void file_set_init(struct file_set *files, struct turn *turn, struct folders *folders, bool writes_are_saves);
void file_set_deinit(struct file_set *files);

/* A number greater than all that were given before. Such numbers put writes and compiles in order, which the times
 * of files are too coarse for. They also serve wherever a unique number is needed. */
uint64_t file_set_tick(struct file_set *files);

/* The known file at a resolved path, or null. */
struct source_file *file_set_find(const struct file_set *files, const char *path);
/* The file at a resolved path, which is known from now on. Null if it can't be read. */
struct source_file *file_set_add(struct file_set *files, const char *path);
/* Adds the project's files among the dependencies that a compiler has listed, and appends those that `sources` lacks.
 * Returns false if one of them is missing. */
bool file_set_resolve(struct file_set *files, const char *directory, const struct string_list *spelled,
                      struct source_file_list *sources);

/* A header's running text is lost if the header is saved before the scan for dependencies has found it. So this reads
 * at once the headers that a unit's text seems to include. They don't become known by that: their texts are only kept
 * in `early`, for file_set_add() to start from. */
void file_set_read_includes(struct file_set *files, const struct source_file *source, const struct command *command);

/* Whether the file was saved or reloaded while the game ran, as opposed to changed between the build and the game's
 * start. */
bool file_set_was_saved(const struct file_set *files, const struct source_file *source);
