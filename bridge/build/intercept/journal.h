/* Writes the record that build/commands/record.h describes.
 *
 * Each compile and link is appended to a journal as it starts, so a build that is killed loses none. At the end of a
 * build the journal is merged into the record. Both happen under a lock, so builds may run side by side in one folder.
 * What returns false leaves the reason in errno. */
#pragma once

#include "base/list.h"

#include <stdint.h>

struct journal {
    char *folder; /* the record's */
    int lock;     /* a descriptor of that folder, or -1 */
    int error;    /* the errno of the first entry that could not be written, or 0 */
    int64_t began;
};

/* Makes the record's folder inside `project_folder`. Deinit it even if this fails. */
bool journal_init(struct journal *journal, const char *project_folder);
void journal_deinit(struct journal *journal);

/* The paths are resolved. */
void journal_add_compile(struct journal *journal, const char *directory, const char *file, const char *output,
                         const struct string_list *arguments);
void journal_add_link(struct journal *journal, const char *output);

bool journal_merge(struct journal *journal);
/* After that: writes the record's commands to a compile_commands.json. */
bool journal_export(const struct journal *journal, const char *path);
