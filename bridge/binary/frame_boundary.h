/* The functions that mark a frame's boundary in a game that doesn't call graft_poll(). */
#pragma once

#include <stdbool.h>

/* Null-terminated. */
extern const char *const frame_boundary_functions[];

/* Whether it only presents a picture. Those come last, and count only in a game that has none of the others, since a
 * renderer may call them on a thread of its own, in the middle of the game's frame. */
bool frame_boundary_is_last_resort(const char *const *function);
