/* The names of library functions that a game calls once per frame, to poll events or to present its picture. In a game
 * that doesn't call graft_poll(), a call of one of them is the safe point. */
#pragma once

#include <stdbool.h>

/* Symbol names, so mangled for C++. Null-terminated. */
extern const char *const frame_boundary_functions[];

/* Whether an element of that array belongs to a graphics API rather than to a window library. Such functions come last,
 * and count only in a game that has none of the others, since a renderer may call them on a thread of its own, in the
 * middle of the game's frame. */
bool frame_boundary_is_last_resort(const char *const *function);
