/* Redirects a function that has no room for a jump, because it was linked in from a prebuilt static library. The game's
 * calls of it are changed instead. */
#pragma once

#include "binary/elf/image.h"
#include "patch/commit.h"

/* Appends the address at which each direct call of `callee` ends. Only functions built with Graft's flags are
 * searched. */
void call_sites_find(struct image *image, uint64_t callee, struct number_list *sites);

/* The address for the image's relay number `index`, counted from 0. Returns 0 if the image has no room for it. */
uint64_t call_sites_find_relay(struct image *image, size_t index);
/* Adds the write that puts a jump to `target` at `relay`. */
void call_sites_write_relay(struct commit *commit, uint64_t relay, uint64_t target);
/* Whether the game has that jump at `relay`. */
bool call_sites_relay_leads_to(const struct target_memory *memory, uint64_t relay, uint64_t target);
/* Adds the writes that make the calls lead to `callee`, which must be in the same image as they are. */
void call_sites_point_at(struct commit *commit, const struct number_list *sites, uint64_t callee);
