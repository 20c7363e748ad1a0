/* The test's breakpoints, as the rest of the rig sees them. */
#pragma once

#include "support/parts.h"

void rig_debugger_init(struct rig *rig);
void rig_debugger_deinit(struct rig *rig);
/* Sends a file's breakpoints, if it has any, at their present lines. A null name means all files. */
void rig_send_breakpoints(struct rig *rig, const char *name, bool modified);
