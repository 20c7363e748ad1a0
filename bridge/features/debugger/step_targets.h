/* Where a Step Into may arrive. A call to a reloaded function jumps from the old entry to the new code, which lldb
 * doesn't expect. So for the length of the step, the debugger needs a breakpoint in each function's new code. */
#pragma once

#include "features/debugger/entry_hooks.h"
#include "reload/reloader.h"

/* A function as lldb finds it. The strings are the program's. */
struct step_target {
    const char *module, *symbol;
};
DEFINE_LIST(step_target_list, struct step_target);

struct step_targets {
    struct step_target_list functions; /* each needs a breakpoint of its own; the caller clears the list */
    uint64_t landing;                  /* a breakpoint here catches the calls of all the others; 0 if there are none */
    uint64_t guard;                    /* the address of graft_guard(), or 0 */
};

/* If the reloaded functions are many, this installs `hooks` in place of listing them, so the game must stand still.
 * Functions in the namespace std count only with `standard_library`. */
struct step_targets step_targets_find(const struct reload_context *context, struct entry_hooks *hooks,
                                      bool standard_library);
/* Takes the hooks out of the game again. */
void step_targets_release(const struct reload_context *context, struct entry_hooks *hooks);
/* The newest code of the function at an address. Zeroed if there is no function. */
struct step_target step_target_at(struct program *program, uint64_t address);
