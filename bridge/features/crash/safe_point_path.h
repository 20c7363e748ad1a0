/* Tells whether the game reaches its safe point through a given function. Such a function must never be skipped,
 * since no fix could go in afterwards.
 *
 * There are two kinds of evidence. The function was on the stack at the safe point of an earlier reload, which also
 * covers calls through pointers. Or a walk of the machine code leads from the function to the safe point, through
 * calls and through the addresses of functions that it takes, which also works before the first reload. The walk may
 * err towards yes; the function is then cut short at each crash, but not skipped. */
#pragma once

#include "binary/elf/code.h"
#include "features/crash/context.h"

/* Adds the function that covers an address to `safe_point_path`. */
void safe_point_path_add(struct number_set *safe_point_path, struct program *program, uint64_t address);
/* Adds the functions on a stack that stands at the safe point. */
void safe_point_path_add_stack(struct number_set *safe_point_path, struct program *program, const struct stack *stack);

/* Whether the function at an address leads to the safe point. It was called, directly or not, by the frames from
 * index `caller` outwards. */
bool safe_point_path_includes(const struct crash_context *crash, uint64_t function, size_t caller);
/* The first instruction from `start` to `end` that leads to the safe point, or 0. Sets *calls_pointer if the game
 * has reached the safe point before, and the walk has met a call through a pointer. */
uint64_t safe_point_path_find_site(const struct crash_context *crash, const struct code *code, uint64_t start,
                                   uint64_t end, bool *calls_pointer);
/* Whether the frame at index `caller`, or one further out, is in a loop, so that the game will make the call again. */
bool call_will_repeat(const struct crash_context *crash, size_t caller);
