/* A source or header of the project, with the texts that it has had. Texts are shared and never change, so an object
 * or a running unit can say exactly what it was made from: its inputs. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "build/compile/stamp.h"

struct text {
    unsigned references;
    size_t size;
    uint64_t encoded_at; /* see encode_shared_block() */
    char bytes[];
};

struct text *text_create(const char *bytes, size_t size);
/* Null if the file can't be read. */
struct text *text_read(const char *path, struct stamp stamp);
/* These two accept null. */
struct text *text_retain(struct text *text);
void text_release(struct text *text);
/* A null text is one that is not known, and is equal to none. */
bool text_equal(const struct text *a, const struct text *b);

DEFINE_MAP(member_by_number, uint64_t, struct member *);
DEFINE_LIST(source_version_list, struct source_version);

struct source {
    char *path;
    struct text *text; /* as last read. A file that is removed keeps it. */
    struct stamp stamp;
    struct text *first; /* as first read; it was the file's text from `first_from` until `first_until` */
    int64_t first_from, first_until;
    struct source_version_list versions; /* the texts that have run */
    bool was_unknown;                    /* the build has read a text that is not known */

    struct member_by_number users; /* the members that have had it among their inputs, by address */
    uint64_t found_at;             /* on the project's clock */
    uint64_t written_at;           /* the same; when it was last seen to be written */
    uint64_t open_until;           /* in the loop's time: it is being written, unless nothing more has come by then */
    bool saved_early;              /* the editor reported its save before closing it */
    uint64_t mark;                 /* for one pass over a set of sources */
};
DEFINE_LIST(source_list, struct source *);
DEFINE_MAP(source_map, const char *, struct source *);

enum refresh {
    REFRESH_SAME,
    REFRESH_TOUCHED, /* written again with the same text */
    REFRESH_CHANGED,
};

/* Null if the file can't be read. */
struct source *source_create(const char *path);
void source_destroy(struct source *self);

/* Reads the file again if its stamp has moved, or in any case if `thorough`: stamps tick only every few ms. */
enum refresh source_refresh(struct source *source, bool thorough);
/* The text that a build which ended at `built` has read, or null if that is not known. */
struct text *source_text_at(const struct source *source, int64_t built);

/* An earlier bridge has seen the file with this text, between these two times. Keeps the earliest that is known. */
void source_learn_first(struct source *source, struct text *text, int64_t from, int64_t until);

void source_record_run(struct source *source, struct text *text, unsigned generation);
const struct text *source_text_in(const struct source *source, unsigned generation);

struct input {
    struct source *source;
    struct text *text;
};

/* A zeroed set is empty. */
struct inputs {
    struct input *items;
    size_t count;
};

/* The source must not be in the set yet. */
void inputs_add(struct inputs *inputs, struct source *source, struct text *text);
const struct input *inputs_find(const struct inputs *inputs, const struct source *source);
/* Whether every file still reads the same. */
bool inputs_are_current(const struct inputs *inputs);
void inputs_deinit(struct inputs *inputs);
