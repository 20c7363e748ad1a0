/* What a call that is under way would get wrong if it went on after the switch. */
#pragma once

#include "patch/code/plan.h"

/* Whether any running call could conflict with the plan: a variable moves, or a signature changes. */
bool plan_can_conflict(const struct plan *plan);
/* Whether the function at `address` does. If so, adds the error that refuses the edit should it never return. */
bool plan_conflicts_with(const struct plan *plan, uint64_t address, struct diagnostic_list *diagnostics);
/* Whether a thread at `address` is in the middle of the bytes that the plan overwrites. */
bool plan_overwrites(const struct plan *plan, uint64_t address);
/* The name of the function at `address`, for messages. */
const char *running_function_name(struct program *program, uint64_t address);
