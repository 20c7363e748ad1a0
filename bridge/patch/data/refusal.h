/* Turns the runtime's refusal of a migration into an error for the user. The error names the edit, and then the
 * variable or the allocation that stands in its way. Each value of enum wire_refusal has its sentence in refusal.c. */
#pragma once

#include "patch/data/stale_code.h"

void refusal_explain(const struct roots *roots, const struct stale_code_list *stale_code,
                     const struct wire_migration_report *report, struct diagnostic_list *diagnostics);
