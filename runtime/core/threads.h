/* Stops the game's threads for a reload, and lets them go on. */
#pragma once

#include "wire/wire.h"

#include <ucontext.h>

/* Installs the handler of the pause signal. */
void threads_init(void);
/* Stops all threads but the calling one and the service thread, describes them in `threads`, and returns their number.
 * Sets *stuck to a thread that did not stop, or to 0. threads_resume() or threads_hold() must follow. */
uint32_t threads_pause(struct wire_thread *threads, int32_t *stuck);
void threads_resume(void);
/* Ends the pause, so that the caller can run the game's code. The other threads still wait for threads_release(), but
 * only for a second, since that code may need one of them or a lock that one holds. */
void threads_hold(void);
void threads_release(void);

/* Describes the calling thread from the context that its signal handler was given. */
void thread_describe(struct wire_thread *thread, ucontext_t *context);
