/* Finds out whether something that was built is older than its headers, where no session watches the files.
 *
 * Only the compiler knows what a source includes, and asking it takes as long as preprocessing the source. So a caller
 * first looks whether any header is new enough to matter, and only then runs the compiler. Both functions block. */
#pragma once

#include "build/commands/database.h"

/* The latest modification time among the headers under `folder` that have changed since `since`, or 0. Times are in
 * nanoseconds since the epoch. `database` may be null. */
int64_t header_scan_newest(const struct database *database, const char *folder, int64_t since);

/* `files` has the resolved paths of the source of command number `index` and of its headers, except the system's. It is
 * null if the source doesn't preprocess. Returns whether to go on with the commands that have not been started. */
typedef bool header_scan_callback(void *user, size_t index, const struct string_list *files);

/* Runs each command with -MM, as many at a time as there are processors. */
void header_scan_run(const struct command_list *commands, header_scan_callback *callback, void *user);
