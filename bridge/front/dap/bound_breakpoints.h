/* Sets the editor's breakpoints in lldb.
 *
 * Left to itself, lldb would look for the same line number in every copy of a file, and so stop on wrong lines in
 * all but one. So each breakpoint is bound once to the build, and once to each generation that holds its file. A
 * bound breakpoint is an lldb breakpoint that is limited to those modules, on the line that the text had there. Old
 * versions need theirs because frames such as main() go on running them. Old code is never entered again, so a call
 * meets only one.
 *
 * To set or remove a breakpoint in a running game, lldb stops it for 100 ms. A reload avoids that: breakpoints are
 * bound to a generation before it is loaded, when lldb stops the game anyway, and stay until it is retired. */
#pragma once

#include "front/dap/document.h"

struct adapter;

enum update_depth {
    UPDATE_MISSING,  /* bind only to versions that have no breakpoint yet: a reload is waiting for this */
    UPDATE_LINES,    /* the text may have changed, so all lines are worked out again */
    UPDATE_LOCATIONS /* the game's images have changed too, so lldb may have found more locations */
};

void bound_breakpoints_update(struct adapter *adapter, struct document *document, enum update_depth depth);
/* Deletes all that `breakpoint` has in lldb. */
void bound_breakpoints_remove(struct adapter *adapter, struct breakpoint *breakpoint);
void bound_breakpoint_destroy(struct bound_breakpoint *bound);

/* The line of its document on which the breakpoint stops, or 0 if it stops nowhere. */
int bound_breakpoints_line(const struct breakpoint *breakpoint);
/* Whether the breakpoint stops at this address. */
bool bound_breakpoints_cover(const struct breakpoint *breakpoint, uint64_t address);
