/* The memory in which none of the game's objects lie, though a local that has no value yet often points there. */
#pragma once

#include "base/list.h"
#include "binary/program/program.h"
#include "binary/stack.h"

DEFINE_LIST(wire_range_list, struct wire_range);

/* Appends a struct wire_range for each part. */
void memory_ranges_find(struct program *program, const struct stack *stacks, size_t stack_count,
                        struct wire_range_list *ranges);
