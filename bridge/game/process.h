/* What the bridge does to the game's process by way of the operating system, rather than through the runtime. A process
 * is named by its id, since some of this is needed before the game has connected or after it has gone. */
#pragma once

#include <stdbool.h>

bool game_has_ended(int pid);
/* False if the thread has gone. */
bool game_signal_thread(int pid, int thread, int signal);
/* Whether the game has a handler for the signal. True, too, if that can't be told. */
bool game_catches_signal(int pid, int signal);
bool game_thread_is_named(int pid, int thread, const char *name);
/* The process that debugs the game, or 0. */
int game_tracer(int pid);
/* A path by which the bridge can open a file that the game calls `name`, which may be relative to the game's current
 * folder. An empty name stands for the executable, even one that has been replaced since. The caller frees it. */
char *game_file_path(int pid, const char *name);
/* Removes the socket that a game leaves behind when it is killed. */
void game_remove_socket(int pid);
