/* Holds the editor's drafts, and decides what to compile of them ahead of the save.
 *
 * Nobody knows which drafts the next save will write, so the likely saves are tried in turn: the file that was typed in
 * last, all files at once, and each other file alone. Each such forecast is a list of drafts, and needs a draft compile
 * for every unit that it would make pending. Forecasts share the compiles in which they don't differ. */
#pragma once

#include "build/ahead/draft_compiles.h"

struct drafts;

struct drafts *drafts_create(struct unit_set *units);
/* Call it before the compiler is destroyed. */
void drafts_destroy(struct drafts *self);

/* Replaces the draft of the file at a resolved path. Null, or the file's own text, only withdraws the last one. */
void drafts_set(struct drafts *self, const char *path, const char *typed);
/* Drops the drafts of files that have been saved since, with whatever text. */
void drafts_drop_saved(struct drafts *self);
/* The oldest first. */
const struct draft_list *drafts_held(const struct drafts *self);
struct draft_compiles *drafts_compiles(const struct drafts *self);

/* Something has happened that may call for other draft compiles. */
void drafts_review(struct drafts *self);
/* Call it in each turn. Returns whether the forecasts may have changed. */
bool drafts_advance(struct drafts *self);
/* Whether a draft compile runs, or may be about to start. */
bool drafts_is_busy(const struct drafts *self);

size_t drafts_forecast_count(const struct drafts *self);
/* Appends the objects that a forecast save would give. Returns false unless all have compiled. */
bool drafts_forecast(const struct drafts *self, size_t index, struct object_file_list *objects);
