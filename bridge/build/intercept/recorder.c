#include "build/intercept/recorder.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "build/commands/database.h"
#include "build/commands/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char journal_name[] = "journal";

enum {
    TIMES_KEPT = 1000
};

/* Takes over the descriptor, which may be -1. */
static bool write_and_close(int descriptor, const char *text) {
    if (descriptor < 0)
        return false;
    bool written = dprintf(descriptor, "%s", text) >= 0;
    int error = errno;
    close(descriptor);
    errno = error;
    return written;
}

static int open_to_write(int folder, const char *name, int mode) {
    return openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
}

bool recorder_init(struct recorder *recorder, const char *project_folder) {
    *recorder = (struct recorder){.folder = path_resolve(project_folder, RECORD_FOLDER), .lock = -1};
    if (mkdir(recorder->folder, 0777) != 0 && errno != EEXIST)
        return false;
    recorder->lock = open(recorder->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (recorder->lock < 0 || !write_and_close(open_to_write(recorder->lock, ".gitignore", O_TRUNC), "*\n"))
        return false;
    /* A file that was saved just before the build must not pass for one that the build wrote. */
    stamp_await_tick();
    recorder->began = stamp_now();
    return true;
}

void recorder_deinit(struct recorder *recorder) {
    if (recorder->lock >= 0)
        close(recorder->lock);
    free(recorder->folder);
}

/* Takes over the entry. cJSON's own printer keeps a path that is not UTF-8 as it is. The line starts with a break, in
 * case the one before it was cut short. */
static void append(struct recorder *recorder, cJSON *entry) {
    char *text = cJSON_PrintUnformatted(entry), *line = string_format("\n%s", text);
    flock(recorder->lock, LOCK_EX);
    if (!write_and_close(open_to_write(recorder->lock, journal_name, O_APPEND), line) && !recorder->error)
        recorder->error = errno;
    flock(recorder->lock, LOCK_UN);
    free(line);
    cJSON_free(text);
    cJSON_Delete(entry);
}

void recorder_add_compile(struct recorder *recorder, const char *directory, const char *file, const char *output,
                          const struct string_list *arguments) {
    cJSON *entry = json_pair("directory", cJSON_CreateString(directory));
    json_set_string(entry, "file", file);
    json_set_string(entry, "output", output);
    json_set(entry, "arguments", strings_to_json(arguments));
    append(recorder, entry);
}

void recorder_add_link(struct recorder *recorder, const char *output) {
    append(recorder, json_pair("output", cJSON_CreateString(output)));
}

/* ---- Merging ---- */

/* A running game reads the commands whenever they change, so it must never see half of them. */
static bool replace_file(const struct recorder *recorder, const char *name, const char *text) {
    return write_and_close(open_to_write(recorder->lock, "new", O_TRUNC), text) &&
           renameat(recorder->lock, "new", recorder->lock, name) == 0;
}

/* Takes over `json`. */
static bool replace_json(const struct recorder *recorder, const char *name, cJSON *json) {
    char *text = cJSON_Print(json);
    bool replaced = replace_file(recorder, name, text);
    cJSON_free(text);
    cJSON_Delete(json);
    return replaced;
}

/* Appends the journal's entries, the newest first. */
static void read_journal(const struct recorder *recorder, struct json_list *entries) {
    char *path = string_format("%s/%s", recorder->folder, journal_name);
    struct buffer text = {0};
    file_read(path, DATABASE_SIZE_LIMIT, &text);
    for (char *line; text.size && (line = strrchr(text.bytes, '\n')); *line = '\0') {
        cJSON *entry = cJSON_Parse(line);
        if (json_string(entry, "output"))
            list_push(entries, entry);
        else
            cJSON_Delete(entry);
    }
    buffer_deinit(&text);
    free(path);
}

struct merge {
    cJSON *commands;
    struct number_set taken;    /* by a hash of the file and the output */
    struct string_set compiled; /* the files in the journal */
};

static void take_command(struct merge *merge, const cJSON *entry) {
    const char *file = json_string(entry, "file"), *output = json_string(entry, "output");
    uint64_t key = memory_hash(memory_hash(0, file, strlen(file)), output, strlen(output));
    if (set_contains(&merge->taken, key) || !stamp_of(file).inode)
        return;
    set_add(&merge->taken, key);
    cJSON_AddItemToArray(merge->commands, cJSON_Duplicate(entry, true));
}

/* An old command stays, unless its source is gone, or its output is and the source has been compiled to another. */
static bool merge_commands(const struct recorder *recorder, const struct json_list *entries) {
    struct merge merge = {.commands = cJSON_CreateArray()};
    for (size_t i = 0; i < entries->count; i++) {
        const char *file = json_string(entries->items[i], "file");
        if (file) {
            take_command(&merge, entries->items[i]);
            set_add(&merge.compiled, file);
        }
    }
    cJSON *old = record_read(recorder->folder, RECORD_COMMANDS), *entry;
    cJSON_ArrayForEach(entry, old) {
        const char *file = json_string(entry, "file"), *output = json_string(entry, "output");
        if (file && output && (!set_contains(&merge.compiled, file) || stamp_of(output).inode))
            take_command(&merge, entry);
    }
    cJSON_Delete(old);
    set_clear(&merge.taken);
    set_clear(&merge.compiled);
    return replace_json(recorder, RECORD_COMMANDS, merge.commands);
}

static bool merge_programs(const struct recorder *recorder, const struct json_list *entries) {
    cJSON *programs = record_read(recorder->folder, RECORD_PROGRAMS);
    if (!cJSON_IsObject(programs)) {
        cJSON_Delete(programs);
        programs = cJSON_CreateObject();
    }
    for (size_t i = 0; i < entries->count; i++) {
        const char *output = json_string(entries->items[i], "output");
        struct stamp stamp = json_member(entries->items[i], "file") ? (struct stamp){0} : stamp_of(output);
        if (stamp.inode)
            json_set_number(programs, output, (double)stamp.size);
    }
    return replace_json(recorder, RECORD_PROGRAMS, programs);
}

static bool merge_times(const struct recorder *recorder) {
    cJSON *times = record_read(recorder->folder, RECORD_TIMES);
    if (!cJSON_IsArray(times)) {
        cJSON_Delete(times);
        times = cJSON_CreateArray();
    }
    stamp_await_tick();
    const double span[] = {(double)recorder->began / 1e9, (double)stamp_now() / 1e9};
    cJSON_AddItemToArray(times, cJSON_CreateDoubleArray(span, 2));
    if (cJSON_GetArraySize(times) > TIMES_KEPT)
        cJSON_DeleteItemFromArray(times, 0);
    return replace_json(recorder, RECORD_TIMES, times);
}

bool recorder_merge(struct recorder *recorder) {
    struct json_list entries = {0};
    flock(recorder->lock, LOCK_EX);
    read_journal(recorder, &entries);
    bool merged = merge_times(recorder) &&
                  (!entries.count || (merge_programs(recorder, &entries) && merge_commands(recorder, &entries) &&
                                      unlinkat(recorder->lock, journal_name, 0) == 0));
    int error = merged ? recorder->error : errno;
    flock(recorder->lock, LOCK_UN);
    list_deinit(&entries, cJSON_Delete);
    errno = error;
    return !error;
}

bool recorder_export(const struct recorder *recorder, const char *path) {
    cJSON *commands = record_read(recorder->folder, RECORD_COMMANDS);
    char *text = commands ? cJSON_Print(commands) : NULL;
    bool written = write_and_close(open_to_write(AT_FDCWD, path, O_TRUNC), text ? text : "[]");
    cJSON_free(text);
    cJSON_Delete(commands);
    return written;
}
