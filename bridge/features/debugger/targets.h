/* Where a Step Into may land. The caller deletes each answer. */
#pragma once

#include "features/debugger/detours.h"
#include "reload/session.h"

#include <cJSON.h>

/* {modules, landing, guard, skipped}: the functions that redirections lead to, as a `module` with its `symbols`; the
 * address of graft_guard(); and the names of the functions that are skipped after a crash. Where the functions are
 * many, they get detours through `landing` and are not listed. The game must stand still. */
cJSON *targets_list(struct session *session, struct detours *detours, bool standard_library);
/* Takes the detours out again. */
void targets_release(struct session *session, struct detours *detours);
/* The `module` and the `symbols` of the newest code of the function at an address. */
cJSON *targets_newest(struct session *session, uint64_t address);
