/* Tells the runtime of the memory that has no types. In some of it any word may be a pointer to one of the game's
 * objects: stacks, saved registers, the variables of libraries. In some no object of the game's can lie, such as code
 * and the data of system libraries, though an uninitialized local often points there. */
#pragma once

#include "base/list.h"
#include "binary/program/program.h"
#include "binary/stack.h"

DEFINE_LIST(wire_range_list, struct wire_range);

/* Appends both kinds of range, for a paused game. They may overlap. */
void memory_ranges_find(struct program *program, const struct stack *stacks, size_t stack_count,
                        struct wire_range_list *ranges);
