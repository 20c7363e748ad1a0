/* Decides when the game loads a saved asset, and tells what came of it.
 *
 * While code is on its way, whole assets go with its commit, and their callbacks run right after the switch. Otherwise
 * they go by themselves. Either way an asset stays behind while an edit of code that was saved with it does. A save is
 * over only when the game has begun its callbacks: one that comes back in a batch that was not run is sent again. */
#pragma once

#include "reload/reloader.h"

struct assets;

struct assets *assets_create(struct reloader *reloader);
void assets_destroy(struct assets *assets);

/* Takes a message of a kind from WIRE_ASSET_FIRST to WIRE_ASSET_LAST. */
void assets_receive(struct assets *assets, uint32_t kind, const void *body, size_t size);
/* Code has been written on disk. */
void assets_note_code(struct assets *assets, const char *file);
/* The editor is about to save these files together, or `is_done` with that. */
void assets_note_editor(struct assets *assets, const struct string_list *files, bool is_done);

/* Sends what is due, if no code is on its way. */
void assets_advance(struct assets *assets);
/* Whether a commit should wait a little for an asset that is being saved with it. */
bool assets_are_being_written(struct assets *assets);
/* Sends the assets that go with the commit of this pause, which brings in the files `going`. */
void assets_join_commit(struct assets *assets, uint32_t pause, const struct string_list *going);
/* Appends the errors that the game has reported in assets, and what holds assets back. */
void assets_diagnostics(const struct assets *assets, struct diagnostic_list *diagnostics);
