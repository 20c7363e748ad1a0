/* Keeps each unit's command right: when the databases change, and when several commands may have built the unit. */
#pragma once

#include "build/units/unit_set.h"

/* The command for a file that is in no image: its own if a database lists it, else one borrowed from `neighbour`. The
 * caller releases it. */
struct command *unit_commands_for_unclaimed(const char *file, const struct unit *neighbour);
/* The databases were read again. A unit whose entry is gone keeps the command that it had. */
void unit_commands_renew(struct unit_set *units);

/* Decides between a unit's candidates, if the flags of the other units in its image tell. */
void unit_commands_narrow(struct unit *unit);
/* Adds a diagnostic if the unit still has several candidates. Returns false if its object must not be used. */
bool unit_commands_report_ambiguity(const struct unit *unit, struct diagnostic_list *diagnostics);
