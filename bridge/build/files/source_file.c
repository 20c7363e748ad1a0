#include "build/files/source_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "build/compile/compiler.h"

#include <stdlib.h>
#include <string.h>

struct source_version {
    unsigned generation;
    struct text *text;
};

struct text *text_create(const char *bytes, size_t size) {
    struct text *text = memory_alloc(sizeof *text + size + 1);
    text->references = 1;
    text->size = size;
    memcpy(text->bytes, bytes, size);
    return text;
}

struct text *text_retain(struct text *text) {
    if (text)
        text->references++;
    return text;
}

void text_release(struct text *text) {
    if (text && !--text->references)
        free(text);
}

bool text_equal(const struct text *a, const struct text *b) {
    return a && b && (a == b || (a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0));
}

/* A file too large to keep, such as an embedded asset, is told apart by its stamp instead. */
struct text *text_read(const char *path, struct stamp stamp) {
    struct buffer contents = {0};
    struct text *text = NULL;
    if (stamp.size > SOURCE_SIZE_LIMIT)
        memcpy((char *)buffer_append(&contents, NULL, 1 + sizeof stamp) + 1, &stamp, sizeof stamp);
    if (contents.size || (stamp.inode && file_read(path, SOURCE_SIZE_LIMIT, &contents)))
        text = text_create(buffer_string(&contents), contents.size);
    buffer_deinit(&contents);
    return text;
}

struct source *source_create(const char *path) {
    struct stamp stamp = stamp_of(path);
    struct text *text = text_read(path, stamp);
    if (!text)
        return NULL;
    struct source *source = memory_alloc(sizeof *source);
    *source = (struct source){.path = string_copy(path),
                              .text = text,
                              .stamp = stamp,
                              .first = text_retain(text),
                              .first_from = stamp_of(path).modified, /* in case it was written meanwhile */
                              .first_until = INT64_MAX};
    return source;
}

void source_destroy(struct source *self) {
    struct source_version *versions = self->versions.items;
    for (size_t i = 0; i < self->versions.count; i++)
        text_release(versions[i].text);
    list_clear(&self->versions);
    map_clear(&self->users);
    text_release(self->text);
    text_release(self->first);
    free(self->path);
    free(self);
}

enum refresh source_refresh(struct source *source, bool thorough) {
    struct stamp stamp = stamp_of(source->path);
    bool moved = !stamp_equal(stamp, source->stamp);
    struct text *text = moved || thorough ? text_read(source->path, stamp) : NULL;
    source->stamp = stamp;
    if (!text || text_equal(text, source->text)) {
        text_release(text);
        return moved ? REFRESH_TOUCHED : REFRESH_SAME;
    }
    /* A file may be given an old modification time, as by `mv` or `tar`, but not an old change time. */
    if (source->first_until == INT64_MAX)
        source->first_until = stamp.changed;
    text_release(source->text);
    source->text = text;
    return REFRESH_CHANGED;
}

struct text *source_text_at(const struct source *source, int64_t built) {
    if (built < source->first_until)
        return source->first_from <= built ? source->first : NULL;
    return source->stamp.inode && source->stamp.changed <= built ? source->text : NULL;
}

void source_learn_first(struct source *source, struct text *text, int64_t from, int64_t until) {
    if (from > source->first_from)
        return;
    text_retain(text);
    text_release(source->first);
    source->first = text;
    source->first_from = from;
    source->first_until = until == INT64_MAX && !text_equal(text, source->text) ? source->stamp.changed : until;
}

void source_record_run(struct source *source, struct text *text, unsigned generation) {
    struct source_version *versions = source->versions.items;
    size_t count = source->versions.count;
    source->was_unknown |= !text && !count;
    if (!text || (count && (generation == 0 || text_equal(versions[count - 1].text, text))))
        return;
    struct source_version version = {generation, text_retain(text)};
    list_push(&source->versions, version);
}

const struct text *source_text_in(const struct source *source, unsigned generation) {
    const struct source_version *versions = source->versions.items;
    for (size_t i = source->versions.count; i-- > 0;)
        if (versions[i].generation <= generation)
            return versions[i].text;
    return NULL;
}

void inputs_add(struct inputs *inputs, struct source *source, struct text *text) {
    /* The array doubles whenever the count reaches a power of two. */
    if ((inputs->count & (inputs->count - 1)) == 0)
        inputs->items = memory_resize(inputs->items, 2 * inputs->count, sizeof *inputs->items);
    inputs->items[inputs->count++] = (struct input){source, text_retain(text)};
}

const struct input *inputs_find(const struct inputs *inputs, const struct source *source) {
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i].source == source)
            return &inputs->items[i];
    return NULL;
}

bool inputs_are_current(const struct inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        if (!text_equal(inputs->items[i].text, inputs->items[i].source->text))
            return false;
    return true;
}

void inputs_deinit(struct inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++)
        text_release(inputs->items[i].text);
    free(inputs->items);
    *inputs = (struct inputs){0};
}
