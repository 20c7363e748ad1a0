#include "features/assets/writers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/* The kernel refuses a read lease on a file that is open for writing. Only the file's owner can take a lease, and not
 * on every file system. A writer that breaks the lease while it is held causes a signal, so that is set to SIGURG,
 * which is ignored. */
enum writers file_writers(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_leased =
        descriptor >= 0 && fcntl(descriptor, F_SETSIG, SIGURG) == 0 && fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0;
    bool is_refused = !is_leased && errno == EAGAIN;
    if (descriptor >= 0)
        close(descriptor);
    return is_leased ? WRITERS_NONE : is_refused ? WRITERS_SOME : WRITERS_UNKNOWN;
}
