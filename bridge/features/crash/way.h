/* Tells whether a function is on the game's way to its safe point. If that were skipped, no fix could go in. */
#pragma once

#include "binary/elf/code.h"
#include "features/crash/scene.h"

/* Adds the function that covers an address to `ways`. */
void way_remember(struct number_set *ways, struct program *program, uint64_t address);
/* Adds the functions on a stack that stands at the safe point. */
void way_learn(struct number_set *ways, struct program *program, const struct stack *stack);

/* For the function at an address, which was called, directly or not, by the frames from `caller` on. */
bool way_leads_through(const struct scene *scene, uint64_t function, size_t caller);
/* The first instruction from `start` to `end` that leads there, or 0. Sets *may_lead if the game has reached the safe
 * point before, and one of them calls through a pointer. */
uint64_t way_find_in(const struct scene *scene, const struct code *code, uint64_t start, uint64_t end, bool *may_lead);
/* Whether the game will come round to the call that this frame is making, or to one further out, again. */
bool way_comes_round(const struct scene *scene, size_t caller);
