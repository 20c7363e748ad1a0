/* A source or header of the project, with the texts that it has had: the one on disk, the first that Graft saw, and
 * those that have run in the game. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "build/files/text.h"

struct unit;
DEFINE_MAP(unit_by_address, uint64_t, struct unit *);

/* A text that the game has run since a generation. */
struct applied_text {
    unsigned generation;
    struct text *text;
};
DEFINE_LIST(applied_text_list, struct applied_text);

struct source_file {
    char *path;        /* resolved */
    struct text *text; /* as last read. A file that is removed keeps its text. */
    struct stamp stamp;
    struct text *first; /* as first read; it was the file's text from `first_from` until `first_until` */
    int64_t first_from, first_until;
    struct applied_text_list applied; /* the oldest first */
    bool was_unknown;                 /* the build has read a text that is not known */

    struct unit_by_address users; /* every unit that has ever had the file among its inputs */
    uint64_t found_at;            /* on the clock of file_set_tick() */
    uint64_t written_at;          /* on that clock too: when the file was last seen to be written */
    uint64_t open_until;          /* see writes.h */
    bool saved_early;             /* the editor reported the save before it closed the file */
    uint64_t mark;                /* equal to a tick of that clock if one pass over some files has visited it */
};
DEFINE_LIST(source_file_list, struct source_file *);
DEFINE_MAP(source_file_map, const char *, struct source_file *);

enum refresh {
    REFRESH_SAME,
    REFRESH_TOUCHED, /* written again with the same text */
    REFRESH_CHANGED,
};

/* Null if the file can't be read. */
struct source_file *source_file_create(const char *path);
void source_file_destroy(struct source_file *self);

/* Reads the file again if its stamp has moved, or in any case if `thorough`: stamps tick only every few ms. */
enum refresh source_file_refresh(struct source_file *source, bool thorough);
/* The text that a build which ended at `built` has read, or null if that is not known. */
struct text *source_file_text_at(const struct source_file *source, int64_t built);
/* An earlier bridge has seen the file with this text, between these two times. The earliest known text is kept. */
void source_file_learn_first(struct source_file *source, struct text *text, int64_t from, int64_t until);

/* Notes that the game runs this text, which may be null, since `generation` (0 is the build). */
void source_file_note_applied(struct source_file *source, struct text *text, unsigned generation);
/* The text that ran in `generation`, or null if that is not known. */
const struct text *source_file_text_in(const struct source_file *source, unsigned generation);

void source_file_add_user(struct source_file *source, struct unit *unit);
/* Appends the source unless this pass, which `mark` stands for, has appended it already. */
void source_file_list_add(struct source_file_list *sources, struct source_file *source, uint64_t mark);
