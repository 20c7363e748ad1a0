#include "build/compile/footprint.h"

#include <string.h>
#include <unistd.h>

/* The path follows, with its NUL. */
struct record {
    struct stamp stamp;
    uint32_t kind, path_size;
};

struct cursor {
    const struct buffer *records;
    size_t offset;
    struct record record;
    const char *path;
};

static bool next(struct cursor *cursor) {
    size_t left = cursor->records->size - cursor->offset;
    if (left <= sizeof cursor->record)
        return false;
    memcpy(&cursor->record, cursor->records->bytes + cursor->offset, sizeof cursor->record);
    if (cursor->record.path_size > left - sizeof cursor->record)
        return false;
    cursor->path = cursor->records->bytes + cursor->offset + sizeof cursor->record;
    cursor->offset += sizeof cursor->record + cursor->record.path_size;
    return true;
}

void footprint_add(struct footprint *footprint, enum footprint_kind kind, const char *path) {
    struct record record = {stamp_of(kind == FOOTPRINT_FILE ? path : NULL), kind, (uint32_t)strlen(path) + 1};
    buffer_append(&footprint->records, &record, sizeof record);
    buffer_append(&footprint->records, path, record.path_size);
}

void footprint_merge(struct footprint *footprint, const struct footprint *other) {
    buffer_append(&footprint->records, other->records.bytes, other->records.size);
}

void footprint_deinit(struct footprint *footprint) {
    buffer_deinit(&footprint->records);
}

bool footprint_holds(const struct footprint *footprint, bool thorough) {
    for (struct cursor at = {.records = &footprint->records}; next(&at);) {
        if (at.record.kind == FOOTPRINT_ABSENT_IN_SYSTEM && !thorough)
            continue;
        if (at.record.kind == FOOTPRINT_FILE ? !stamp_equal(at.record.stamp, stamp_of(at.path))
                                             : access(at.path, F_OK) == 0)
            return false;
    }
    return true;
}

bool footprint_predates(const struct footprint *footprint, int64_t time) {
    /* A time well ahead of the clock is that of another machine, and tells nothing. */
    int64_t ahead = stamp_now() + 1000000000;
    for (struct cursor at = {.records = &footprint->records}; next(&at);)
        if (at.record.stamp.changed >= time && at.record.stamp.changed <= ahead)
            return false;
    return true;
}

bool footprint_has_file(const struct footprint *footprint, const char *path) {
    struct stamp stamp = stamp_of(path);
    for (struct cursor at = {.records = &footprint->records}; stamp.inode && next(&at);)
        if (stamp_equal(at.record.stamp, stamp))
            return true;
    return false;
}
