/* Decides which units are pending. A unit is pending when a file that went into its running code now reads
 * differently. It stays so until an object of the new texts is applied, or until its files read as before. */
#pragma once

#include "build/units/unit_set.h"

/* Works out again whether the unit is pending, and stops the compiles that a change has outdated. */
void unit_review(struct unit *unit);
/* A save has touched the unit: it is fresh, and goes in with all else that is saved at this time. */
void unit_touch(struct unit *unit);
/* Whether the unit's file was removed, and is not about to be written anew. The unit's code then stays as it runs, and
 * holds no edit back. */
bool unit_stays_gone(const struct unit *unit);

/* The build has compiled the unit from these files too. Some may have been saved since. */
void unit_learn_inputs(struct unit *unit, const struct source_file_list *sources);
/* The unit's headers are known from elsewhere, or no longer matter. */
void unit_end_scan(struct unit *unit);
/* Takes the unit out of the game. */
void unit_retire(struct unit *unit);

/* A source was saved and read again, with this outcome. Reviews the active units that use it, and returns whether there
 * are any. */
bool pending_note_saved(struct unit_set *units, struct source_file *source, enum refresh refresh);
/* Looks whether a source was written unnoticed, and takes that as a save. Returns whether it was. */
bool pending_check_file(struct unit_set *units, struct source_file *source);
/* Whether the running code of a pending unit was made from a text of the source that is not known. */
bool pending_runs_unknown_text(const struct source_file *source);
