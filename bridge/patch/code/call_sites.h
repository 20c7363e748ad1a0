/* Sends the game's calls of a function elsewhere, where the function itself has no room for a jump: one that was linked
 * in from a prebuilt static library. */
#pragma once

#include "binary/elf/image.h"
#include "patch/commit.h"

/* Appends the address (uint64_t) at which each direct call of `callee` ends, in the functions that have Graft's flags.
 */
void call_sites_find(struct image *image, uint64_t callee, struct number_list *sites);

/* The address of a place in the image for its jump number `index`, from 0; or 0 if it has no more. */
uint64_t call_sites_find_relay(struct image *image, size_t index);
/* These add writes: of a jump to `target` at `relay`, and of `callee` into the calls. That must be in their image. */
void call_sites_write_relay(struct commit *commit, uint64_t relay, uint64_t target);
void call_sites_point_at(struct commit *commit, const struct number_list *sites, uint64_t callee);
