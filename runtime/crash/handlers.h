/* The signal handlers that catch crashes. */
#pragma once

#include <signal.h>

/* Once, before main(). */
void crash_handlers_init(void);
/* Removes the signals of a crash from a set that the game is about to block. A blocked fault would kill it outright. */
void crash_exempt_signals(sigset_t *set);
