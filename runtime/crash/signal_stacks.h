/* The alternate stacks on which signal handlers run. */
#pragma once

/* Gives the main thread its stack. The wrappers of pthread_create() and thrd_create() do so for the other threads. */
void signal_stacks_init(void);
