/* Constructs the members that a C++ class gains, and destroys those that it loses. */
#pragma once

#include "data/migration.h"

/* Notes the call that an added or removed field needs. `to` and `from` are the new and the old copy of its object. */
void members_add_call(struct migration *migration, const struct wire_field *field, uint64_t to, uint64_t from);
/* Makes the noted calls that are due at this time, each under a guard. */
void members_run_calls(struct migration *migration, enum call_time time);
