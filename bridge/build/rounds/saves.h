/* Turns the watcher's events and the editor's reports into saves, which make units pending and open a round.
 *
 * A write on disk is only noted at first. If writes count as saves, it is taken in the next turn; otherwise, together
 * with the next save that the editor reports. */
#pragma once

#include "build/new_files/new_files.h"
#include "build/units/header_scan.h"

struct saves;

/* `written`, which may be null, hears at once of each write of code. */
struct saves *saves_create(struct unit_set *units, struct header_scan *scan, struct new_files *new_files,
                           void (*written)(void *user, const char *file), void *user);
void saves_destroy(struct saves *self);

/* From now on, notices when the symbolic link by which the unit's command may name its file is replaced. */
void saves_watch_link(struct saves *self, struct unit *unit);

void saves_note_event(struct saves *self, enum watch_event event, const char *path);
/* Takes the finished writes as saves, if writes count as such. */
void saves_take_writes(struct saves *self);
/* The editor has saved these files. */
void saves_take_reported(struct saves *self, const struct string_list *files);
/* Takes every change on disk as a save, noticed or not. The caller opens the round. */
void saves_take_all(struct saves *self);

/* Hands over the paths of the saved files that belong only to code that is not loaded. The caller frees them. */
struct string_list saves_take_dormant(struct saves *self);
/* Whether a file has a change that no round has told of: it is being written, or waits for the editor's report. */
bool saves_is_unreported(const struct saves *self, const char *file);
