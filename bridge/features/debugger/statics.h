/* Corrects lldb's lists of a frame's variables.
 *
 * A generation's debug info gives the live address of a static or global as a constant, from which lldb concludes that
 * the variable is a local. And a frame that runs old code doesn't know the variables that were added since. */
#pragma once

#include "binary/program/program.h"

/* For the frame at `address`. Both lists own their strings.
 *
 * `mistaken` gets the variables that lldb takes for locals. Each is named as lldb-dap does when two have the same name,
 * "NAME @ FILE:LINE", and also by its name alone unless a local hides it. `added` gets the names of the variables that
 * the unit has gained since the frame's code was compiled. */
void statics_find(struct program *program, uint64_t address, struct string_list *mistaken, struct string_list *added);
