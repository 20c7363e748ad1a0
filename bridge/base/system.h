/* What the bridge asks of the operating system beyond POSIX and libuv. Strings that it returns are the caller's. */
#pragma once

#include "base/buffer.h"

#include <signal.h>
#include <stdbool.h>

/* ---- Files ---- */

/* Whether the path lies in one of the kernel's own file systems. */
bool system_is_virtual(const char *path);
/* Appends bytes that differ after each start of the computer. */
void system_boot_id(struct buffer *id);

/* ---- Any process ---- */

/* Also true of a process that its parent has not reaped yet. */
bool system_has_ended(int pid);
/* How many bytes of the process are in memory, mapped files included, or 0. */
size_t system_resident_size(int pid);
/* How far attaching a debugger is restricted, as kernel.yama.ptrace_scope counts: from 0, not at all, to 3. */
int system_ptrace_scope(void);
/* Gives the session that `pid` leads a nice value. Returns false if the call has to be made again a little later. */
bool system_lower_session(int pid, int nice);

/* Has the kernel kill `owner`, a process or a negated group, when the other end of this pipe closes. */
void system_kill_on_hang_up(int end, int owner);

/* Has a process killed when the bridge ends, however it does, unless the tether is cut first. A zeroed tether holds
 * nothing. */
struct tether {
    int ends[2];
};

void tether_init(struct tether *tether, int pid);
/* Cuts the tether: the process goes on running. */
void tether_deinit(struct tether *tether);

/* A descriptor that names the process even once its id has been given to another, or -1. */
int system_open_process(int pid);
/* Sends SIGKILL through a descriptor from system_open_process(), and waits up to a second for the end. */
void system_kill_process(int descriptor);

/* ---- Signals, with their senders, which libuv doesn't tell ---- */

struct system_signal {
    int number;
    int sender;       /* a process, or 0 */
    bool from_kernel; /* as are those of the terminal */
};

/* A descriptor that is readable while one of these signals, which must be blocked, is pending. */
int system_open_signals(const sigset_t *set);
/* Takes one pending signal. Returns false if none is pending. */
bool system_take_signal(int descriptor, struct system_signal *signal);

/* How many processors this process may run on. */
size_t system_processor_count(void);
