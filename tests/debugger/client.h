/* What the debugger's tests do as an editor would, beyond what the rig offers. */
#pragma once

#include "support/rig.h"

/* Continues, and the frame must print `expected` with no further stop. */
void finish_frame(struct rig *rig, const char *expected);
/* Evaluates in the frame at `depth`, and returns the response's body. */
const cJSON *evaluate(struct rig *rig, int depth, const char *context, const char *expression);
/* The variable of that name in a scope ("Locals", "Globals") of the frame at `depth`, or among another's children. */
const cJSON *scope_variable(struct rig *rig, int depth, const char *scope, const char *name);
const cJSON *child_variable(struct rig *rig, const cJSON *parent, const char *name);
int count_events(struct rig *rig, const char *name);
/* Sends a request, which must fail, and returns the reason. */
const char *expect_refusal(struct rig *rig, int request);
