/* Tells the game when to load a saved asset, and reports what came of it.
 *
 * The game names the files and folders that it watches (wire/asset.h). tree.h follows those on disk, and saves.h
 * tells when a file has been written completely. This module then sends a batch of callbacks for the game to run at
 * its safe point.
 *
 * An asset may need the code that was saved with it, as a shader needs a new uniform. So while a reload is under
 * way, assets go with its commit, and their callbacks run right after the switch. While that code has not gone in,
 * the asset is held back. A save is over only when the game has begun its callbacks: one from a batch that was not
 * run is sent again. */
#pragma once

#include "reload/reloader.h"

struct assets;

struct assets *assets_create(struct reloader *reloader);
void assets_destroy(struct assets *assets);

/* Takes a message of a kind from WIRE_ASSET_FIRST to WIRE_ASSET_LAST. */
void assets_receive(struct assets *assets, uint32_t kind, const void *body, size_t size);
/* A source file has been written on disk. */
void assets_note_code(struct assets *assets, const char *file);
/* The editor is about to save these files together, or, if `is_done`, has saved them. */
void assets_note_editor(struct assets *assets, const struct string_list *files, bool is_done);

/* Sends the assets that are ready, unless a reload is under way. */
void assets_advance(struct assets *assets);
/* Whether a commit should wait a little for an asset that is being saved with it. */
bool assets_are_being_written(struct assets *assets);
/* Sends the assets that go with the commit in this pause, which applies the edits of the `committed` files. */
void assets_join_commit(struct assets *assets, uint32_t pause, const struct string_list *committed);
/* Appends the errors that the game has reported in assets, and what holds assets back. */
void assets_diagnostics(const struct assets *assets, struct diagnostic_list *diagnostics);
