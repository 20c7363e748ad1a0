/* Lets one breakpoint catch the calls of any number of reloaded functions, for the length of a Step Into.
 *
 * A hook writes a call into the unused room before a function's newest code, and points the function's redirection
 * at that call. The call goes to the runtime's `landing`, which only returns, and so falls into the function. A
 * thread that stops at the landing has the function's entry as its return address. Other threads run as usual. */
#pragma once

#include "base/list.h"
#include "binary/pages.h"
#include "binary/program/program.h"

DEFINE_LIST(entry_hook_list, struct entry_hook);

/* Zeroed, there are none. */
struct entry_hooks {
    struct entry_hook_list made; /* private */
};

/* These write to the pages of a game that stands still. The first returns false if the function can't have one. */
bool entry_hooks_add(struct entry_hooks *hooks, struct pages *memory, const struct identity *function,
                     uint64_t landing);
void entry_hooks_remove(struct entry_hooks *hooks, struct pages *memory);
/* Hooks that were not removed stay in the game, where they do no harm. */
void entry_hooks_deinit(struct entry_hooks *hooks);
