/* Operations on signals that go straight to the kernel, past libc and past the runtime's own wrappers of libc. All are
 * safe in a signal handler. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Stops a thread for a reload. It is a real-time signal because lldb passes those on without stopping. */
#define RUNTIME_PAUSE_SIGNAL (SIGRTMAX - 3)

/* Replaces the calling thread's mask. `old` may be null. */
void signals_set_mask(const sigset_t *mask, sigset_t *old);
/* Blocks every signal, even those that libc keeps for itself. `old` receives the mask to restore. */
void signals_block_all(sigset_t *old);
/* Blocks every signal except those with which libc cancels threads and changes their user ids. */
void signals_block_all_but_libcs(void);
/* Sends a signal to one thread of this process. False if the thread has ended. */
bool signals_send(int thread, int number);
/* Makes a signal pending on the calling thread again, with the details that it first came with. */
void signals_send_again(int number, siginfo_t *info);
/* Takes a blocked signal off the calling thread's queue. False if it is not pending. */
bool signals_take_pending(int number, siginfo_t *info);
