/* What `graft build` remembers of the builds in a folder. It lies in that folder's .graft:
 *
 *     compile_commands.json   the latest command for each source and output
 *     programs.json           the size of each program that was linked, by its path
 *     times.json              when the latest builds began and ended, in seconds since the epoch
 *
 * This file reads the record; build/intercept/recorder.h writes it. The caller frees the paths that are returned. */
#pragma once

#include "base/list.h"

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#define RECORD_FOLDER ".graft"
#define RECORD_COMMANDS "compile_commands.json"
#define RECORD_PROGRAMS "programs.json"
#define RECORD_TIMES "times.json"

/* The commands of a record above `program` (which may be null), above `folder` or in a folder of that; or null.
 * `built_program` tells whether the program as it is now, or what it is a copy of, was linked under `graft build`. */
char *record_find(const char *folder, const char *program, bool *built_program);
/* The commands of the nearest record in `directory` or above it, or null. */
char *record_find_above(const char *directory);

/* Appends the folders that the recorded commands ran in, each once, those of the latest build first. */
void record_list_directories(const char *record_folder, struct string_list *directories);

/* Whether a file with this modification time was written during one of the builds in `times`, which may be null. */
bool record_spans(const cJSON *times, int64_t modified);

/* The JSON in a file of the record's folder, which the caller deletes; null if it is missing or broken. */
cJSON *record_read(const char *record_folder, const char *name);
