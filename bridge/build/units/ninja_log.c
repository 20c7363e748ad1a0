/* After its signature and version, the log is a row of records, each led by a 32-bit size:
 *
 *     a path:              its bytes, padded with NULs to a multiple of 4; then ~id, ids counting from 0
 *     with the top bit:    the id of an output, its 64-bit modification time, and the ids of its inputs
 *
 * A later record for an output replaces an earlier one. A build that was interrupted may leave half a record. */
#include "build/units/ninja_log.h"

#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOG_SIZE_LIMIT = 512 << 20,
    WORD = 4,
    RECORD_HEAD = 3 * WORD,
};

static const char signature[] = "# ninjadeps\n\4\0\0";
static const uint32_t inputs_flag = 1U << 31;

struct ninja_log {
    char *folder; /* resolved, with a final slash */
    struct buffer bytes;
    struct string_list paths;  /* by id */
    struct string_map records; /* by the output's path: where its size word is */
};

static uint32_t word_at(const char *at) {
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static void read_records(struct ninja_log *log) {
    for (size_t at = sizeof signature; log->bytes.size - at >= WORD;) {
        char *record = log->bytes.bytes + at;
        size_t size = word_at(record) & ~inputs_flag;
        at += WORD;
        if (size < WORD || size % WORD || size > log->bytes.size - at)
            return;
        at += size;
        if (word_at(record) & inputs_flag) {
            if (size < RECORD_HEAD || word_at(record + WORD) >= log->paths.count)
                return;
            map_put(&log->records, log->paths.items[word_at(record + WORD)], record);
        } else {
            if (~word_at(record + size) != log->paths.count)
                return;
            list_push(&log->paths, memory_copy(record + WORD, size - WORD));
        }
    }
}

struct ninja_log *ninja_log_create(const char *build_folder) {
    struct ninja_log *log = memory_alloc(sizeof *log);
    char *resolved = path_resolve(NULL, build_folder), *path = string_format("%s/.ninja_deps", resolved);
    log->folder = string_format("%s/", resolved);
    if (file_read(path, LOG_SIZE_LIMIT, &log->bytes) && log->bytes.size >= sizeof signature &&
        memcmp(log->bytes.bytes, signature, sizeof signature) == 0)
        read_records(log);
    free(path);
    free(resolved);
    return log;
}

void ninja_log_destroy(struct ninja_log *self) {
    if (!self)
        return;
    map_clear(&self->records);
    list_deinit(&self->paths, free);
    buffer_deinit(&self->bytes);
    free(self->folder);
    free(self);
}

bool ninja_log_find(const struct ninja_log *log, const char *object, struct string_list *files, int64_t *recorded) {
    const char *record = map_get(&log->records, object);
    if (!record && string_starts_with(object, log->folder))
        record = map_get(&log->records, object + strlen(log->folder));
    if (!record)
        return false;
    const char *body = record + WORD;
    memcpy(recorded, body + WORD, sizeof *recorded);
    for (size_t at = RECORD_HEAD; at < (word_at(record) & ~inputs_flag); at += WORD) {
        if (word_at(body + at) >= log->paths.count)
            return false;
        list_push(files, string_copy(log->paths.items[word_at(body + at)]));
    }
    return true;
}
