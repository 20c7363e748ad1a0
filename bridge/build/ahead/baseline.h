/* Compiles baseline objects before they are asked for.
 *
 * A baseline object is a unit's new text compiled with the build's own flags, so that it can be compared with the
 * build's code. A reload asks for one when it finds the build's code of an edited unit on a stack, which is after the
 * generation has been compiled, linked and loaded. Where that can be foreseen, the baseline object is compiled beside
 * the generation instead. A wrong forecast only costs time. */
#pragma once

#include "build/ahead/draft_compiles.h"

/* Whether the unit's next reload is likely to ask for a baseline object. At first this is guessed from words in the
 * unit's text; later it goes by the earlier reloads. */
bool baseline_is_expected(struct unit *unit);
void baseline_note_asked(struct unit *unit);
/* Whether one is expected, or has ever been asked for. */
bool baseline_is_of_use(struct unit *unit);
/* An edit of the unit has gone into the game. */
void baseline_note_applied(struct unit *unit);

/* Starts on the baseline objects that this round's reload is likely to ask for. */
void baseline_start_expected(struct unit_set *units, struct draft_compiles *draft_compiles);
/* The baseline object of the unit's saved text, borrowed; or null if none is ready. */
struct object_file *baseline_find(struct unit *unit, struct draft_compiles *draft_compiles);
