#include "build/commands/header_scan.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "build/compile/depfile.h"
#include "build/compile/tools.h"
#include "build/compile/words.h"

#include <fts.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FILES_SEARCHED = 200000, /* in case the folder is a whole home */
    SCAN_TIMEOUT_MS = 60000
};

static const char *const included[] = {"*.h", "*.hh", "*.hpp", "*.hxx", "*.inc", "*.inl", "*.ipp", "*.def", NULL};

/* A source that no command compiles may be a part of another, as in a unity build. */
static bool may_be_included(const struct database *database, const FTSENT *item) {
    return word_matches(item->fts_name, included) || (language_of(item->fts_name) != LANGUAGE_OTHER &&
                                                      !(database && map_get(&database->by_file, item->fts_path)));
}

int64_t header_scan_newest(const struct database *database, const char *folder, int64_t since) {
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

struct scan_queue {
    uv_loop_t loop;
    const struct command_list *commands;
    size_t next;
    header_scan_callback *callback;
    void *user;
};

/* One run of the compiler. */
struct scan {
    struct scan_queue *queue;
    size_t index;
};

static void scan_next(struct scan_queue *queue);

static void on_scanned(void *user, struct process_result *result) {
    struct scan *scan = user;
    struct scan_queue *queue = scan->queue;
    struct string_list spelled = {0}, files = {0};
    depfile_parse(buffer_string(&result->output), &spelled);
    for (size_t i = 0; i < spelled.count; i++)
        list_push(&files, path_resolve(queue->commands->items[scan->index]->directory, spelled.items[i]));
    if (!queue->callback(queue->user, scan->index, process_succeeded(result) ? &files : NULL))
        queue->next = queue->commands->count;
    list_deinit(&spelled, free);
    list_deinit(&files, free);
    free(scan);
    scan_next(queue);
}

static void scan_next(struct scan_queue *queue) {
    if (queue->next == queue->commands->count)
        return;
    struct scan scan = {queue, queue->next++};
    const struct command *command = queue->commands->items[scan.index];
    struct string_list arguments = {0};
    compiler_add_arguments(command, &arguments);
    arguments_add(&arguments, "-MM", NULL);
    struct process_options options = {
        .arguments = arguments.items, .directory = command->directory, .timeout_ms = SCAN_TIMEOUT_MS};
    process_start(&queue->loop, &options, on_scanned, memory_copy(&scan, sizeof scan));
    list_deinit(&arguments, free);
}

void header_scan_run(const struct command_list *commands, header_scan_callback *callback, void *user) {
    if (!commands->count)
        return;
    struct scan_queue queue = {.commands = commands, .callback = callback, .user = user};
    uv_loop_init(&queue.loop);
    for (long jobs = sysconf(_SC_NPROCESSORS_ONLN), i = 0; i == 0 || i < jobs; i++)
        scan_next(&queue);
    uv_run(&queue.loop, UV_RUN_DEFAULT);
    uv_loop_close(&queue.loop);
}
