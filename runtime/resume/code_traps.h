/* Code traps, which stop a running call at a chosen statement, such as the head of its loop. */
#pragma once

#include "wire/resume.h"

#include <stdbool.h>
#include <stddef.h>

/* The other threads must be paused. Returns whether any of the traps is one at which the calling thread pauses the
 * game. */
bool code_traps_set(const struct wire_code_trap *wanted, size_t count);
/* Restores the code under all traps. The other threads must be paused. */
void code_traps_remove(void);
bool code_traps_are_set(void);
/* Whether `pc` is in the stub of a trap. */
bool code_traps_contain(uint64_t pc);
