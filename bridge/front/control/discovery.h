/* Finds the user's sessions. Each has a folder in wire_folder(), with its control socket and a small file that names
 * its project and its game, so that a search never waits for a bridge that is busy or suspended. */
#pragma once

#include <stdbool.h>
#include <sys/un.h>

/* These return the process id of the bridge that hosts the session, or 0 with a message that the caller frees. */

/* The session that was started in `folder` (null for the current one), or else in its nearest parent that has one. */
int discovery_find_by_folder(const char *folder, char **error);
/* `pid` is a game's or a bridge's. */
int discovery_find_by_pid(int pid, char **error);

/* Whether that process has Graft's runtime in it, so that a session can attach. */
bool discovery_game_listens(int pid);
/* Removes what bridges, builds and games that were killed have left behind. Each search does this too. */
void discovery_sweep(void);

/* ---- For the server and the client ---- */

/* Writes the file by which a session is found. */
void discovery_announce(const char *session_folder, const char *project_folder, int game_pid);
/* The address of the session's control socket. */
struct sockaddr_un discovery_address(const char *session_folder);
/* A socket that is connected to the session, or -1 with the reason in errno. Never blocks. */
int discovery_connect(int bridge_pid);
