/* The versions of a source file whose code may still run, and which therefore need the file's breakpoints. The build
 * has one version, and each generation that was compiled from the file has another. */
#pragma once

#include "binary/program/program.h"

/* A generation that is loaded or about to be, but is not part of the program until its commit. Zeroed, there is none.
 */
struct waiting_generation {
    unsigned generation;
    char *path;
    struct string_list files; /* as its debug info spells them */
};

/* Replaces what `waiting` has described, unless that is the same image. */
void waiting_generation_set(struct waiting_generation *waiting, struct image *image);
void waiting_generation_deinit(struct waiting_generation *waiting);

struct file_version {
    unsigned generation;
    const char *module; /* the generation's path */
    char *spelling;     /* of the file in the generation's debug info */
    bool waiting;       /* the generation has not been committed yet */
};
DEFINE_LIST(file_version_list, struct file_version);

struct file_versions {
    struct file_version_list generations;   /* newest first */
    struct const_string_list build_modules; /* the names of the executable and libraries that have debug info */
    struct uint32_list known;               /* the numbers of all generations that lldb may still know */
};

/* Of the generations that hold `file`, finds the latest few, those that are in use or were lately on a stack, and those
 * whose numbers are in `active`. The result borrows from `program` and `waiting`. */
struct file_versions file_versions_find(const struct program *program, const struct waiting_generation *waiting,
                                        const char *file, const struct uint32_list *active);
void file_versions_deinit(struct file_versions *versions);
