/* Lets one breakpoint catch the calls of any number of reloaded functions, for the length of a Step Into.
 *
 * A detour points a function's redirection at the unused room before its newest code. That calls the runtime's
 * `landing`, a bare return, and so goes on into the code. A thread that stops at the landing has the function's entry
 * as its return address. All other threads run as ever. */
#pragma once

#include "base/list.h"
#include "binary/pages.h"
#include "binary/program/program.h"

DEFINE_LIST(detour_list, struct detour);

/* Zeroed, there are none. */
struct detours {
    struct detour_list made; /* private */
};

/* These write to the pages of a game that stands still. The first returns false if the function can't have one. */
bool detours_add(struct detours *detours, struct pages *memory, const struct identity *function, uint64_t landing);
void detours_remove(struct detours *detours, struct pages *memory);
/* Those that remain stay in the game, where they do no harm. */
void detours_deinit(struct detours *detours);
