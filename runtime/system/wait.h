/* Waiting for another thread without a lock. These functions are safe in a signal handler, and while other threads are
 * paused with locks held. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Waits while *word equals `value`, for at most `ms`. False on a time-out. */
bool wait_while(_Atomic uint32_t *word, uint32_t value, int ms);
/* Wakes the threads that are in wait_while() on this word. */
void wake_all(_Atomic uint32_t *word);
/* Wakes the threads that the C++ library has put to sleep on the guard variable of a static. */
void wake_static_guard(_Atomic uint32_t *guard);
