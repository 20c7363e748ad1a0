/* Follows a write to a file until it counts as a save. The file is first open, and must not be compiled, as its text
 * may be cut short. Then the write is finished, and waits to be taken as a save. */
#pragma once

#include "build/files/source_file.h"
#include "build/turn.h"

struct writes {
    struct turn *turn;
    struct source_file_list open; /* some of which may have run out of patience */
    struct string_map finished;   /* owned paths */
    struct string_map reported;   /* owned paths: all that the editor has ever said it saved */
};

void writes_deinit(struct writes *writes);

/* The file counts as open until it is closed, or until nothing more has been heard of it for `patience_ms`. */
void writes_note_open(struct writes *writes, struct source_file *source, unsigned patience_ms);
void writes_note_closed(struct writes *writes, struct source_file *source);
bool writes_is_open(const struct writes *writes, const struct source_file *source);

void writes_note_finished(struct writes *writes, const char *path);
/* Whether a finished write to the path has not been taken as a save yet. */
bool writes_is_waiting(const struct writes *writes, const char *path);
/* Hands over the paths of all such writes. The caller frees the map and its values. */
struct string_map writes_take_finished(struct writes *writes);

/* The editor reports a save of the path, which takes the place of a finished write. */
void writes_note_reported(struct writes *writes, const char *path);
bool writes_was_reported(const struct writes *writes, const char *path);
