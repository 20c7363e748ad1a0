/* Reads .ninja_deps, the log into which Ninja moves the compilers' dependency files. */
#pragma once

#include "base/list.h"

#include <stdint.h>

struct ninja_log;

/* Never null: where there is no log, or one of an unknown version, it knows no object. */
struct ninja_log *ninja_log_create(const char *build_folder);
void ninja_log_destroy(struct ninja_log *self);

/* Appends the files that went into `object` (resolved), as spelled; `files` owns them. Gives the object's modification
 * time when they were recorded. Returns false if the log has no record of it. */
bool ninja_log_find(const struct ninja_log *log, const char *object, struct string_list *files, int64_t *recorded);
