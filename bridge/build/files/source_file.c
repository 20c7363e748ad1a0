#include "build/files/source_file.h"

#include "base/memory.h"

#include <stdlib.h>

struct source_file *source_file_create(const char *path) {
    struct stamp stamp = stamp_of(path);
    struct text *text = text_read(path, stamp);
    if (!text)
        return NULL;
    struct source_file *source = memory_alloc(sizeof *source);
    *source = (struct source_file){.path = string_copy(path),
                                   .text = text,
                                   .stamp = stamp,
                                   .first = text_retain(text),
                                   .first_from = stamp_of(path).modified, /* in case it was written meanwhile */
                                   .first_until = INT64_MAX};
    return source;
}

void source_file_destroy(struct source_file *self) {
    for (size_t i = 0; i < self->applied.count; i++)
        text_release(self->applied.items[i].text);
    list_clear(&self->applied);
    map_clear(&self->users);
    text_release(self->text);
    text_release(self->first);
    free(self->path);
    free(self);
}

enum refresh source_file_refresh(struct source_file *source, bool thorough) {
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

struct text *source_file_text_at(const struct source_file *source, int64_t built) {
    if (built < source->first_until)
        return source->first_from <= built ? source->first : NULL;
    return source->stamp.inode && source->stamp.changed <= built ? source->text : NULL;
}

void source_file_learn_first(struct source_file *source, struct text *text, int64_t from, int64_t until) {
    if (from > source->first_from)
        return;
    text_retain(text);
    text_release(source->first);
    source->first = text;
    source->first_from = from;
    source->first_until = until == INT64_MAX && !text_equal(text, source->text) ? source->stamp.changed : until;
}

void source_file_note_applied(struct source_file *source, struct text *text, unsigned generation) {
    size_t count = source->applied.count;
    source->was_unknown |= !text && !count;
    if (!text || (count && (generation == 0 || text_equal(source->applied.items[count - 1].text, text))))
        return;
    list_push(&source->applied, (struct applied_text){generation, text_retain(text)});
}

const struct text *source_file_text_in(const struct source_file *source, unsigned generation) {
    for (size_t i = source->applied.count; i-- > 0;)
        if (source->applied.items[i].generation <= generation)
            return source->applied.items[i].text;
    return NULL;
}

void source_file_add_user(struct source_file *source, struct unit *unit) {
    map_put(&source->users, (uintptr_t)unit, unit);
}

void source_file_list_add(struct source_file_list *sources, struct source_file *source, uint64_t mark) {
    if (source->mark != mark)
        list_push(sources, source);
    source->mark = mark;
}
