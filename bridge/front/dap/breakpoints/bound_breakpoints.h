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

#include "front/dap/breakpoints/document.h"

struct adapter;

enum update_depth {
    UPDATE_MISSING,  /* only in versions that have no placement yet: a reload is waiting for this */
    UPDATE_LINES,    /* the text may have changed, so all lines are worked out again */
    UPDATE_LOCATIONS /* the game's images have changed too, so lldb may have found more locations */
};

void bound_breakpoints_update(struct adapter *adapter, struct document *document, enum update_depth depth);
/* Takes them out of lldb. */
void bound_breakpoints_remove(struct adapter *adapter, struct breakpoint *breakpoint);
void bound_breakpoint_destroy(struct bound_breakpoint *bound);

/* The line of its document on which it stops, or 0 if it stops nowhere. */
int bound_breakpoints_line(const struct breakpoint *breakpoint);
bool bound_breakpoints_cover(const struct breakpoint *breakpoint, uint64_t address);
