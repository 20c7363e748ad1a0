/* Makes the game's fork() safe beside the service thread. */
#pragma once

#include <stdbool.h>

/* Installs the handlers that run around each fork(). */
void forks_init(void);
/* On the service thread: a fork() in the game waits from here until forks_release(). */
void forks_hold(void);
/* Like forks_hold(), but returns false at once if a fork() is under way. */
bool forks_try_hold(void);
/* Does nothing unless the calling thread holds forks back. */
void forks_release(void);
