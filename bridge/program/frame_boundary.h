/* The library functions that mark a frame's boundary in a game that doesn't call graft_poll(). */
#pragma once

/* Null-terminated. */
extern const char *const frame_boundary_functions[];
