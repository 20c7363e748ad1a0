/* Releases the locks that libc held for a call that has crashed. */
#pragma once

#include <stdint.h>

/* Finds libc's code. Not for a signal handler. */
void libc_locks_init(void);
/* Releases what libc holds for the frames between two stack pointers. `pc` is where the innermost frame has crashed. */
void libc_locks_release(uint64_t pc, uint64_t from, uint64_t to);
