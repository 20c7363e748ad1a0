/* Stale code is code that stays in the game as it is, and would be wrong after the edit. An edit redirects each
 * function to its new version, but five kinds of code have none to go on in:
 *
 *     a call that is under way, unless it is resumed in a continuation (patch/frames/)
 *     a coroutine that has started
 *     a lambda in a std::function, if the new text has no counterpart for it
 *     a function that has been removed or renamed, for the pointers to it that the game has stored
 *     a callback that a snippet has left behind
 *
 * Such code is stale if it knows a layout that changes, refers to a variable that moves, or calls a function whose
 * parameters or result change. It does harm only if it can still run. For a call, the paused game's stacks tell that.
 * The other four run only if the game holds their address, which the runtime looks for during the migration. */
#pragma once

#include "patch/data/roots.h"

/* A type that the edit changes and that a unit's code may know in its old layout, or null. */
const struct conversion *stale_code_find_layout(struct roots *roots, const struct live_unit *unit);

/* ---- Calls that are under way. migration_concerns_code() checks their layouts. ---- */

/* Whether the plan moves a variable or changes a signature. If not, stale_code_runs_at() is false everywhere. */
bool stale_code_is_possible(const struct plan *plan);
/* Whether the function at `address` would go on using an old address or signature. If so, adds the error that refuses
 * the edit should the call never return. */
bool stale_code_runs_at(const struct plan *plan, uint64_t address, struct diagnostic_list *diagnostics);

/* ---- Code whose address the game may have stored ---- */

/* A function whose address no object may hold. Either `layout` or `callee` says why it is stale. */
struct stale_code {
    uint64_t address;
    const struct conversion *layout; /* a type that changes, or the type of a variable that moves */
    const struct definition *callee; /* the new version of a function whose signature changes */
    char *text; /* what an object with that address in it holds, such as "an unfinished coroutine" */
    struct location location;
    bool is_pointer; /* the game holds it as a plain pointer, which it can clear */
};
DEFINE_LIST(stale_code_list, struct stale_code);

/* Whether any such code would call a function the old way. Then the edit needs a migration even if no type changes,
 * because only the migration's search can tell whether the game holds the code's address. */
bool stale_code_may_call_changed_function(const struct plan *plan);
/* Appends all that the edit makes stale. Also fills in `roots->replaced`. */
void stale_code_find_stored(struct roots *roots, struct stale_code_list *all);
void stale_code_list_deinit(struct stale_code_list *all);
