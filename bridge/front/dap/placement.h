/* Puts the editor's breakpoints into lldb.
 *
 * lldb would look for the same line number in every copy of a file, and so stop on wrong lines in all but one. So a
 * breakpoint gets one placement for the build and one for each generation that holds its file: an lldb breakpoint that
 * is limited to those modules, on the line that the text had there. Where the line doesn't exist, there is none. Old
 * versions need theirs because frames such as main go on running them; since old code is never entered again, a call
 * meets only one.
 *
 * To put a breakpoint into a running game or take one out, lldb stops it for 100 ms. A reload avoids that: its
 * placement is made before the generation is loaded, when lldb stops the game anyway, and stays until it is retired. */
#pragma once

#include "front/dap/breakpoints.h"

enum placement_depth {
    PLACE_MISSING,   /* only in versions that have no placement yet: a reload is waiting for this */
    PLACE_ALL,       /* the text may have changed, so all lines are worked out again */
    PLACE_AND_REVIEW /* the game's images have changed too, so lldb may have found more locations */
};

void placements_update(struct adapter *adapter, struct document *document, enum placement_depth depth);
/* Takes them out of lldb. */
void placements_remove(struct adapter *adapter, struct breakpoint *breakpoint);
void placement_destroy(struct placement *placement);

/* The line of its document on which it stops, or 0 if it stops nowhere. */
int placements_line(const struct breakpoint *breakpoint);
bool placements_cover(const struct breakpoint *breakpoint, uint64_t address);

/* Runs `breakpoint set` with these options, each after a space. Returns lldb's id, or 0. */
int placement_create_in_lldb(struct adapter *adapter, const char *options);
