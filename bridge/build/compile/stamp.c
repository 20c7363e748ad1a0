#include "build/compile/stamp.h"

#include <sys/stat.h>

int64_t stamp_time(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
}

struct stamp stamp_of(const char *path) {
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (struct stamp){0};
    return (struct stamp){stamp_time(status.st_mtim), stamp_time(status.st_ctim), status.st_ino, status.st_size};
}

bool stamp_equal(struct stamp a, struct stamp b) {
    return a.modified == b.modified && a.changed == b.changed && a.inode == b.inode && a.size == b.size;
}

int64_t stamp_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return stamp_time(now);
}

void stamp_await_tick(void) {
    struct timespec now, tick;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    tick.tv_nsec /= 8;
    /* Not for ever: the clock may be set back meanwhile. */
    for (int naps = 0; naps < 32 && stamp_now() <= stamp_time(now); naps++)
        nanosleep(&tick, NULL);
}
