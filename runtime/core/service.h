/* The service thread, the only thread that the runtime starts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Listens for bridges, connects to the socket `bridge` unless that is null, and starts the thread. Returns whether the
 * game is connected. */
bool service_start(const char *bridge);
/* At exit: removes the file of the socket that bridges attach to. */
void service_unlink_socket(void);
/* For a process without a service thread, such as the child of a fork(). */
void service_close_sockets(void);

/* The kernel's id of the service thread, or 0. */
int service_thread(void);
/* The thread pointer of the service thread, or 0. */
uint64_t service_thread_pointer(void);
/* On the service thread: waits at most `ms` for one message, and handles it. */
void service_handle_one(int ms);
