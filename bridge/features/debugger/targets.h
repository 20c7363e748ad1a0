/* Where a Step Into may land. The caller deletes each answer. */
#pragma once

#include "features/debugger/detours.h"
#include "reload/reloader.h"

#include <cJSON.h>

/* {modules, landing, guard, skipped}: the functions that redirections lead to, as a `module` with its `symbols`; the
 * address of graft_guard(); and the names of the functions that are skipped after a crash. Where the functions are
 * many, they get detours through `landing` and are not listed. The game must stand still. */
cJSON *targets_list(const struct reload_context *context, struct detours *detours, bool standard_library);
/* Takes the detours out again. */
void targets_release(const struct reload_context *context, struct detours *detours);
/* The `module` and the `symbols` of the newest code of the function at an address. */
cJSON *targets_newest(const struct reload_context *context, uint64_t address);
