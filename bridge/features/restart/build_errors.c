/* A compiler names files as seen from its own folder, and a build's output doesn't say which that was. So each name is
 * tried from the folders of the commands that `graft build` has recorded. */
#include "features/restart/build_errors.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/commands/database.h"
#include "build/commands/record.h"
#include "build/compile/messages.h"
#include "build/compile/messages_place.h"

#include <stdlib.h>
#include <string.h>

static char *find_directory(const struct string_list *directories, const char *spelled) {
    for (size_t i = 0; spelled && i < directories->count; i++) {
        char *path = path_resolve(directories->items[i], spelled);
        bool exists = stamp_of(path).inode != 0;
        free(path);
        if (exists)
            return directories->items[i];
    }
    return NULL;
}

/* Resolves the error's file from `directory`, and adds it to `diagnostics`. Takes over `error`. */
static void add_located(struct diagnostic *error, char *directory, const char *folder, const char *record_folder,
                        struct diagnostic_list *diagnostics) {
    char *file = path_resolve(directory, error->location.file);
    struct command command = {.directory = directory, .file = file, .source = file};
    struct diagnostic_list placed = {0};
    list_push(&placed, error);
    messages_place(&placed, &(struct message_origin){.command = &command, .folder = folder, .scratch = record_folder});
    diagnostics_merge(diagnostics, &placed);
    list_deinit(&placed, diagnostic_destroy);
    free(file);
}

/* Returns the start of the line that has the first error. Without this, a large build's warnings would use up the
 * limit on messages. */
static const char *skip_to_error(const char *output) {
    const char *at = strstr(output, "error: ");
    while (at && at > output && at[-1] != '\n')
        at--;
    return at ? at : output;
}

void build_errors_read(const char *output, const char *folder, struct diagnostic_list *diagnostics) {
    char *record_folder = path_resolve(folder, RECORD_FOLDER);
    struct string_list directories = {0};
    struct diagnostic_list messages = {0};
    record_list_directories(record_folder, &directories);
    list_push(&directories, string_copy(folder));
    messages_read(skip_to_error(output), &messages);
    for (size_t i = 0; i < messages.count; i++) {
        struct diagnostic *message = messages.items[i];
        char *directory = find_directory(&directories, message->location.file);
        if (directory && message->severity == SEVERITY_ERROR)
            add_located(message, directory, folder, record_folder, diagnostics);
        else
            diagnostic_destroy(message);
    }
    list_clear(&messages);
    list_deinit(&directories, free);
    free(record_folder);
}
