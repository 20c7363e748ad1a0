/* An edit to a header has many units compiled at once, and most of each compile goes into the same leading includes,
 * the edited header often among them. So those are precompiled first, in the foreground. Nothing waits for that: the
 * other processors begin with plain compiles, and the units that are still queued when it is ready get the preamble. */
#pragma once

#include "build/compile/preamble/preamble_set.h"

/* Starts on the preambles that enough of the commands have in common. `width` compiles run at once. */
void sharing_build_preambles(struct preamble_set *set, const struct command_list *commands, size_t width);
