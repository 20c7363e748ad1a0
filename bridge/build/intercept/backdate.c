#include "build/intercept/backdate.h"

#include "base/file.h"
#include "build/commands/database.h"
#include "build/commands/header_scan.h"
#include "build/commands/record.h"
#include "build/compile/words.h"
#include "report/diagnostic.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    SECOND = 1000000000
};

static bool lists_its_headers(const struct database_entry *entry) {
    static const char *const options[] = {"-MD", "-MMD", "-Wp,-MD,*", "-Wp,-MMD,*", NULL};
    for (size_t i = 0; i < entry->arguments.count; i++)
        if (word_matches(entry->arguments.items[i], options))
            return true;
    return false;
}

/* Headers that changed before the last build began have been dealt with by that build. */
static int64_t start_of_last_build(const struct recorder *recorder) {
    cJSON *times = record_read(recorder->folder, RECORD_TIMES);
    const cJSON *began = cJSON_GetArrayItem(cJSON_GetArrayItem(times, cJSON_GetArraySize(times) - 1), 0);
    double seconds = cJSON_IsNumber(began) ? began->valuedouble : 0;
    cJSON_Delete(times);
    return seconds > 0 && seconds < (double)INT64_MAX / SECOND ? (int64_t)(seconds * SECOND) : 0;
}

/* A file that no longer preprocesses is out of date too, and the build will say why. */
static bool date_back_if_outdated(void *user, size_t index, const struct string_list *files) {
    const struct database_entry *entry = ((const struct database_entry_list *)user)->items[index];
    int64_t built = stamp_of(entry->output).modified;
    bool is_outdated = !files;
    for (size_t i = 0; !is_outdated && i < files->count; i++)
        is_outdated = stamp_of(files->items[i]).modified > built;
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = stamp_of(entry->file).modified / SECOND - 1}};
    if (is_outdated)
        utimensat(AT_FDCWD, entry->output, times, 0);
    return true;
}

/* Appends the entries whose output is older than some header, and the command of each. An output that is older than its
 * source needs no help. */
static void list_suspects(const struct database *database, const char *project_folder, int64_t since,
                          struct database_entry_list *entries, struct command_list *commands) {
    int64_t newest = -1;
    struct diagnostic_list problems = {0};
    for (size_t i = 0; i < database->entries.count; i++) {
        struct database_entry *entry = database->entries.items[i];
        if (!entry->output || lists_its_headers(entry))
            continue;
        newest = newest < 0 ? header_scan_newest(database, project_folder, since) : newest;
        struct stamp output = stamp_of(entry->output), source = stamp_of(entry->file);
        if (!output.inode || !source.inode || output.modified >= newest || output.modified < source.modified)
            continue;
        struct command *command = database_command(database, entry, &(struct string_list){0}, &problems);
        if (command) {
            list_push(entries, entry);
            list_push(commands, command);
        }
    }
    list_deinit(&problems, diagnostic_destroy);
}

void backdate_outdated_objects(const char *project_folder, const struct recorder *recorder) {
    char *path = path_resolve(recorder->folder, RECORD_COMMANDS);
    struct diagnostic_list problems = {0};
    struct database *database = database_create(path, &problems);
    struct database_entry_list entries = {0};
    struct command_list commands = {0};
    if (database)
        list_suspects(database, project_folder, start_of_last_build(recorder), &entries, &commands);
    header_scan_run(&commands, date_back_if_outdated, &entries);
    list_deinit(&commands, command_release);
    list_clear(&entries);
    list_deinit(&problems, diagnostic_destroy);
    database_destroy(database);
    free(path);
}
