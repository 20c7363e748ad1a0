/* Sends every call of a function elsewhere, by writing a jump into the room that the build has left at its entry. */
#pragma once

#include "binary/program/program.h"
#include "patch/commit.h"

/* Adds the writes that make the canonical entry of `function` jump to `target`. To undo it, redirect to
 * redirect_body(). Returns false if the function was built without room for that. */
bool redirect_function(struct commit *commit, const struct identity *function, uint64_t target);
/* Whether the function that starts at `entry` was built with that room. */
bool redirect_has_room(struct image *image, uint64_t entry);
bool redirect_is_possible(const struct identity *function);
/* Whether a thread at `address` is in the middle of the bytes that redirecting the function at `entry` replaces. */
bool redirect_is_under(struct image *image, uint64_t entry, uint64_t address);
/* Makes a generation's outdated copy of a function lead to the canonical entry, for a debugger that calls it. */
void redirect_copy(struct commit *commit, const struct definition *copy, uint64_t target);
/* Where the function's newest code starts, past any redirection. */
uint64_t redirect_body(const struct identity *function);
/* The address of the word that says where a redirected function leads, or 0 if it has no room. */
uint64_t redirect_slot(const struct identity *function);
/* Makes code for the room before `copy`, which calls `callee` and goes on at the entry. Returns the address at which
 * that code starts, or 0 if there is no such room. */
uint64_t redirect_call_before(const struct definition *copy, uint64_t callee, struct machine_code *code);
