#include "build/intercept/backdate.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "build/commands/database.h"
#include "build/commands/record.h"
#include "build/compile/depfile.h"
#include "build/compile/tools.h"
#include "build/compile/words.h"
#include "report/diagnostic.h"

#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FILES_SEARCHED = 200000, /* in case the folder is a whole home */
    SCAN_TIMEOUT_MS = 60000,
    SECOND = 1000000000
};

static const char *const included[] = {"*.h", "*.hh", "*.hpp", "*.hxx", "*.inc", "*.inl", "*.ipp", "*.def", NULL};

/* The outputs that are still to be looked at. */
struct queue {
    uv_loop_t loop;
    const struct database *database;
    struct database_entry_list entries;
    size_t next;
};

/* A run of the compiler that lists the headers of one output. */
struct scan {
    struct queue *queue;
    const struct database_entry *entry;
};

static bool lists_its_headers(const struct database_entry *entry) {
    static const char *const options[] = {"-MD", "-MMD", "-Wp,-MD,*", "-Wp,-MMD,*", NULL};
    for (size_t i = 0; i < entry->arguments.count; i++)
        if (word_matches(entry->arguments.items[i], options))
            return true;
    return false;
}

/* A source that no command compiles may be a part of another, as in a unity build. */
static bool may_be_included(const struct database *database, const FTSENT *item) {
    return word_matches(item->fts_name, included) ||
           (language_of(item->fts_name) != LANGUAGE_OTHER && !map_get(&database->by_file, item->fts_path));
}

/* The latest modification time among the headers that have changed since `since`, or 0. */
static int64_t newest_header(const struct database *database, const char *folder, int64_t since) {
    int64_t newest = 0;
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    FTSENT *item;
    for (int count = 0; walk && count < FILES_SEARCHED && (item = fts_read(walk)); count++) {
        if (item->fts_level && item->fts_name[0] == '.') {
            fts_set(walk, item, FTS_SKIP);
        } else if (may_be_included(database, item)) {
            struct stamp stamp = stamp_of(item->fts_path);
            newest = stamp.changed >= since && stamp.modified > newest ? stamp.modified : newest;
        }
    }
    if (walk)
        fts_close(walk);
    return newest;
}

/* Headers that changed before the last build began have been dealt with by that build. */
static int64_t start_of_last_build(const struct recorder *recorder) {
    cJSON *times = record_read(recorder->folder, RECORD_TIMES);
    const cJSON *began = cJSON_GetArrayItem(cJSON_GetArrayItem(times, cJSON_GetArraySize(times) - 1), 0);
    double seconds = cJSON_IsNumber(began) ? began->valuedouble : 0;
    cJSON_Delete(times);
    return seconds > 0 && seconds < (double)INT64_MAX / SECOND ? (int64_t)(seconds * SECOND) : 0;
}

static bool any_is_newer(const struct database_entry *entry, const char *rule) {
    struct string_list files = {0};
    depfile_parse(rule, &files);
    int64_t built = stamp_of(entry->output).modified;
    bool found = false;
    for (size_t i = 0; i < files.count && !found; i++) {
        char *path = path_resolve(entry->directory, files.items[i]);
        found = stamp_of(path).modified > built;
        free(path);
    }
    list_deinit(&files, free);
    return found;
}

static void date_back(const struct database_entry *entry) {
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = stamp_of(entry->file).modified / SECOND - 1}};
    utimensat(AT_FDCWD, entry->output, times, 0);
}

static void scan_next(struct queue *queue);

/* A file that no longer preprocesses is out of date too, and the build will say why. */
static void on_scanned(void *user, struct process_result *result) {
    struct scan *scan = user;
    if (!process_succeeded(result) || any_is_newer(scan->entry, buffer_string(&result->output)))
        date_back(scan->entry);
    scan_next(scan->queue);
    free(scan);
}

static void scan_next(struct queue *queue) {
    struct scan scan = {.queue = queue};
    struct command *command = NULL;
    struct diagnostic_list problems = {0};
    struct string_list arguments = {0};
    while (!command && queue->next < queue->entries.count) {
        scan.entry = queue->entries.items[queue->next++];
        command = database_command(queue->database, scan.entry, &(struct string_list){0}, &problems);
    }
    list_deinit(&problems, diagnostic_destroy);
    if (!command)
        return;
    compiler_add_arguments(command, &arguments);
    arguments_add(&arguments, "-MM", NULL);
    struct process_options options = {
        .arguments = arguments.items, .directory = command->directory, .timeout_ms = SCAN_TIMEOUT_MS};
    process_start(&queue->loop, &options, on_scanned, memory_copy(&scan, sizeof scan));
    list_deinit(&arguments, free);
    command_release(command);
}

/* An output that is older than its source needs no help. */
static void queue_suspects(struct queue *queue, const char *project_folder, int64_t since) {
    int64_t newest = -1;
    for (size_t i = 0; i < queue->database->entries.count; i++) {
        struct database_entry *entry = queue->database->entries.items[i];
        if (!entry->output || lists_its_headers(entry))
            continue;
        newest = newest < 0 ? newest_header(queue->database, project_folder, since) : newest;
        struct stamp output = stamp_of(entry->output), source = stamp_of(entry->file);
        if (output.inode && source.inode && output.modified < newest && output.modified >= source.modified)
            list_push(&queue->entries, entry);
    }
}

void backdate_outdated_objects(const char *project_folder, const struct recorder *recorder) {
    char *path = path_resolve(recorder->folder, RECORD_COMMANDS);
    struct diagnostic_list problems = {0};
    struct database *database = database_create(path, &problems);
    struct queue queue = {.database = database};
    if (database)
        queue_suspects(&queue, project_folder, start_of_last_build(recorder));
    if (queue.entries.count) {
        uv_loop_init(&queue.loop);
        for (long jobs = sysconf(_SC_NPROCESSORS_ONLN), i = 0; i == 0 || i < jobs; i++)
            scan_next(&queue);
        uv_run(&queue.loop, UV_RUN_DEFAULT);
        uv_loop_close(&queue.loop);
    }
    list_clear(&queue.entries);
    list_deinit(&problems, diagnostic_destroy);
    database_destroy(database);
    free(path);
}
