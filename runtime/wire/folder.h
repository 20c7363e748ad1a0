/* The folder in which a user's games and bridges meet. Whoever can connect to a socket there can run code in the game,
 * so it must be the user's own and closed to others. It is not under $XDG_RUNTIME_DIR or $TMPDIR, because an editor, a
 * terminal and a game may each see other values. It holds game-PID (a runtime's socket), generations-PID/ (that game's
 * reloads) and session-PID/ (a bridge's files). */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    WIRE_FOLDER_SIZE = 32
};

/* False if the folder is a link, belongs to someone else or is open to others. */
static inline bool wire_folder_is_private(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & 077);
}

/* Creates the folder if need be, and returns whether it is private. `path` is filled either way. */
static inline bool wire_folder(char path[static WIRE_FOLDER_SIZE]) {
    snprintf(path, WIRE_FOLDER_SIZE, "/tmp/graft-%u", (unsigned)geteuid());
    mkdir(path, 0700);
    return wire_folder_is_private(path);
}

static inline bool wire_peer_is_user(int socket) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

/* False with the reason in errno, which is EACCES if another user listens there. */
static inline bool wire_connect(int socket, const struct sockaddr_un *address) {
    if (connect(socket, (const struct sockaddr *)address, sizeof *address) != 0)
        return false;
    errno = EACCES;
    return wire_peer_is_user(socket);
}
