/* Preloaded, this makes a process take other processes for another user's, which a test can't arrange for real unless
 * it is root. While the file SWITCH exists, the peer of each socket is a stranger. With STRANGER_UID in the
 * environment, the process is itself one, to whom the folders that it makes don't belong. */
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int getsockopt(int socket, int level, int name, void *restrict value, socklen_t *restrict size) {
    int result = (int)syscall(SYS_getsockopt, socket, level, name, value, size);
    if (result == 0 && level == SOL_SOCKET && name == SO_PEERCRED && access(SWITCH, F_OK) == 0)
        ((struct ucred *)value)->uid++;
    return result;
}

uid_t geteuid(void) {
    const char *uid = getenv("STRANGER_UID");
    return uid ? (uid_t)strtoul(uid, NULL, 10) : (uid_t)syscall(SYS_geteuid);
}
