/* Writes to any of the game's memory, including code and constants. A list of writes is a sequence of struct
 * wire_write, each followed by its bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Opens the descriptor of the process's memory that the writes go through. */
bool patch_init(void);
int patch_descriptor(void);
/* For the child of a fork(), whose inherited descriptor still leads to the parent's memory. */
void patch_close(void);
/* Finds out whether patch_apply() would succeed, and changes nothing. Returns 0 or an errno. */
int patch_check(const void *writes, size_t size);
/* Makes all of the writes or none. Returns 0 or an errno. Safe in a signal handler. */
int patch_apply(const void *writes, size_t size);
