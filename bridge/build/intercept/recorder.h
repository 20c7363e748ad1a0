/* Writes the record that build/commands/record.h describes.
 *
 * Each compile and link is appended to a journal as it starts, so a build that is killed loses none. At the end of a
 * build the journal is merged into the record. Both happen under a lock, so builds may run side by side in one folder.
 * A function that returns false leaves the reason in errno. */
#pragma once

#include "base/list.h"

#include <stdint.h>

struct recorder {
    char *folder;  /* the record's */
    int lock;      /* a descriptor of that folder, or -1 */
    int error;     /* the errno of the first entry that could not be written, or 0 */
    int64_t began; /* stamp_now() at the build's start */
};

/* Makes the record's folder inside `project_folder`. Deinit it even if this fails. */
bool recorder_init(struct recorder *recorder, const char *project_folder);
void recorder_deinit(struct recorder *recorder);

/* These two append to the journal. The paths are resolved. */
void recorder_add_compile(struct recorder *recorder, const char *directory, const char *file, const char *output,
                          const struct string_list *arguments);
void recorder_add_link(struct recorder *recorder, const char *output);

/* Ends a build: merges the journal into the record. */
bool recorder_merge(struct recorder *recorder);
/* Once merged, this writes the record's commands to a compile_commands.json. */
bool recorder_export(const struct recorder *recorder, const char *path);
