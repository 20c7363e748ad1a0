/* Facts about the game's process, and the runtime's file descriptors in it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/* Whether the process has more rights than its user, as a set-user-ID program does. */
bool process_is_privileged(void);
/* Whether the executable is a shell or a tool such as env, taskset or lldb-dap, which will go on to start the game. */
bool process_is_launcher(void);
/* Whether the main thread has ended through pthread_exit(), and the calling thread is the only one left. */
bool process_is_last_thread(void);
/* Whether the debugger that traces this process has sent the signal. Safe in a signal handler. */
bool process_signal_is_from_debugger(const siginfo_t *info);
/* Sets the name under which debuggers list the calling thread. */
void process_name_thread(const char *name);
/* Reads the start of a small file, such as one in /proc, as a string. The string is empty on failure. Uses no stdio,
 * whose locks a paused thread may hold. */
void process_read_file(const char *path, char *text, size_t size);

/* Moves a descriptor above the low numbers, which a game may expect to be handed or to be free. Returns the new number,
 * or `descriptor` itself if that fails. */
int descriptor_set_aside(int descriptor);
