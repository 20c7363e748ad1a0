/* Lets a new bridge take over a game whose bridge was killed, or has detached, after reloads.
 *
 * All that a bridge knows of a game comes from the game's files, except what reloads have changed. So before each
 * change it appends a record to the game's journal:
 *
 *     generation   the loaded generation: its plan, its texts, its continuations, and how to undo it
 *     commit       sent next: the generation that will run, and the calls that will have been resumed
 *     snippet      a snippet's code, which stays loaded
 *
 * A record is written ahead of its change, which may then fail. The game counts the commits that went in, so a new
 * bridge takes the last commit record with each number up to that count, and the generation record before it. */
#pragma once

#include "reload/reload.h"

void takeover_record_generation(const struct reload *reload);
/* `running` has written its part of the commit. `reload` is null for an undo or a redo. */
void takeover_record_commit(struct session *session, const struct reload *reload, struct running *running,
                            unsigned generation);
void takeover_record_snippet(struct session *session, const struct plan *plan);

/* Once the game's images are in the program and their units claimed. False if the records are incomplete. */
bool takeover_restore(struct session *session);
