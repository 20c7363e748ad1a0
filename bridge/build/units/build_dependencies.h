/* Reads a unit's dependencies from what the build left behind: a .d file, or Ninja's log. That costs next to nothing,
 * but such a list may be incomplete or out of date, and is then not used. */
#pragma once

#include "build/units/ninja_log.h"
#include "build/units/unit_set.h"

DEFINE_MAP(ninja_log_by_number, uint64_t, struct ninja_log *);

/* Gives the project's files that went into the unit, or returns false. `logs` caches the logs that were read; the
 * caller destroys them. */
bool build_dependencies_read(const struct unit *unit, struct ninja_log_by_number *logs,
                             struct source_file_list *sources);
