#include "build/files/writes.h"

#include "base/memory.h"

#include <stdlib.h>

void writes_deinit(struct writes *writes) {
    list_clear(&writes->open);
    map_deinit(&writes->finished, free);
    map_deinit(&writes->reported, free);
}

void writes_note_open(struct writes *writes, struct source_file *source, unsigned patience_ms) {
    if (!source->open_until)
        list_push(&writes->open, source);
    source->open_until = turn_update_now(writes->turn) + patience_ms;
}

void writes_note_closed(struct writes *writes, struct source_file *source) {
    if (source->open_until)
        list_remove(&writes->open, source);
    source->open_until = 0;
}

bool writes_is_open(const struct writes *writes, const struct source_file *source) {
    return source->open_until > turn_now(writes->turn);
}

static void remember(struct string_map *paths, const char *path) {
    if (!map_get(paths, path)) {
        char *copy = string_copy(path);
        map_put(paths, copy, copy);
    }
}

void writes_note_finished(struct writes *writes, const char *path) {
    remember(&writes->finished, path);
}

bool writes_is_waiting(const struct writes *writes, const char *path) {
    return map_get(&writes->finished, path) != NULL;
}

struct string_map writes_take_finished(struct writes *writes) {
    struct string_map finished = writes->finished;
    writes->finished = (struct string_map){0};
    return finished;
}

void writes_note_reported(struct writes *writes, const char *path) {
    char *finished = map_get(&writes->finished, path);
    if (finished)
        map_put(&writes->finished, path, NULL);
    free(finished);
    remember(&writes->reported, path);
}

bool writes_was_reported(const struct writes *writes, const char *path) {
    return map_get(&writes->reported, path) != NULL;
}
