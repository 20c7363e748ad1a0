/* Source files that appear while the game runs.
 *
 * One that appears beside the game's sources, or in one of its targets, becomes a unit at once, with the flags of its
 * neighbour until a database lists it. Any other file may be unrelated (a tool, an old copy, another platform's code),
 * so it is only a spare: see spares.h. What a file defines is guessed from its text, with definitions.h. */
#pragma once

#include "build/units/unit_set.h"

struct new_files {
    struct unit_set *units;
    struct unlisted_file_list saved; /* the new files that were saved in this round */
};

/* A file that no active unit uses was saved or removed. Returns whether that calls for a round. */
bool new_files_note_saved(struct new_files *self, const char *path);
/* A database has begun to list the file. Returns whether the caller is to treat that as a write of the file. */
bool new_files_note_listed(struct new_files *self, const char *path);

/* Looks again whether this round's new files are units. A function that moves to a new file is defined twice until the
 * old file's save arrives, so any save may change the answer. */
void new_files_adopt(struct new_files *self);
/* Retires the new units that have turned out to be none. */
void new_files_dismiss(struct new_files *self);
void new_files_end_round(struct new_files *self);
