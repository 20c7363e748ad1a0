/* The shape of most tests here: a game of one file that sets its data up in the first frame, and prints it in each. */
#pragma once

#include "support/rig.h"

/* `source` defines start() and show(), and may use the C library's usual headers and graft.h. Starts the game, and
 * expects its first frame to print `expected`. */
void start_game(struct rig *rig, const char *source, const char *expected);
/* Edits game.c, and expects a refusal with this code, on the line of the replacement, that says `words`. The next frame
 * must print `expected`. */
void expect_refusal(struct rig *rig, const char *old, const char *replacement, const char *code, const char *words,
                    const char *expected);
