/* A compiler names files as seen from its own folder, and a build's output doesn't say which that was. So each name is
 * tried from the folders of the commands that `graft build` has recorded. */
#include "features/restart/build_errors.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "build/commands/database.h"
#include "build/commands/record.h"
#include "build/compile/messages.h"
#include "build/compile/messages_place.h"

#include <stdlib.h>
#include <string.h>

/* The newest commands come first, and so those of the build that has just failed. */
static void list_directories(const cJSON *commands, struct string_list *directories) {
    const cJSON *entry;
    cJSON_ArrayForEach(entry, commands) {
        const char *directory = json_string(entry, "directory");
        if (directory && !list_contains_string(directories, directory))
            list_push(directories, (char *)directory);
    }
}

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

/* Takes over the error. */
static void place(struct diagnostic *error, char *directory, const char *folder, const char *record_folder,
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

/* A large build's warnings would use up the limit on messages before its error. Returns where the error's line starts.
 */
static const char *skip_to_error(const char *output) {
    const char *at = strstr(output, "error: ");
    while (at && at > output && at[-1] != '\n')
        at--;
    return at ? at : output;
}

void build_errors_read(const char *output, const char *folder, struct diagnostic_list *diagnostics) {
    char *record_folder = path_resolve(folder, RECORD_FOLDER);
    cJSON *commands = record_read(record_folder, RECORD_COMMANDS);
    struct string_list directories = {0};
    struct diagnostic_list messages = {0};
    list_directories(commands, &directories);
    list_push(&directories, (char *)folder);
    messages_read(skip_to_error(output), &messages);
    for (size_t i = 0; i < messages.count; i++) {
        struct diagnostic *message = messages.items[i];
        char *directory = find_directory(&directories, message->location.file);
        if (directory && message->severity == SEVERITY_ERROR)
            place(message, directory, folder, record_folder, diagnostics);
        else
            diagnostic_destroy(message);
    }
    list_clear(&messages);
    list_clear(&directories);
    cJSON_Delete(commands);
    free(record_folder);
}
