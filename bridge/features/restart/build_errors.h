/* Finds the compilers' errors in what a whole build has printed. */
#pragma once

#include "base/list.h"
#include "report/diagnostic.h"

/* Adds a diagnostic for each error that names a line of a file. `folder` is where `graft build` ran. */
void build_errors_read(const char *output, const char *folder, struct diagnostic_list *diagnostics);
