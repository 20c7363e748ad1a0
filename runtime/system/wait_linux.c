/* Implements waiting with futexes. */
#include "system/wait.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

bool wait_while(_Atomic uint32_t *word, uint32_t value, int ms) {
    int saved_errno = errno;
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    long nanoseconds = deadline.tv_nsec + (long)(ms % 1000) * 1000000;
    deadline.tv_sec += ms / 1000 + nanoseconds / 1000000000;
    deadline.tv_nsec = nanoseconds % 1000000000;
    while (*word == value)
        if (syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, &deadline, NULL, FUTEX_BITSET_MATCH_ANY) < 0 &&
            errno == ETIMEDOUT)
            break;
    errno = saved_errno;
    return *word != value;
}

void wake_all(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* The C++ library waits without the "private" flag, and the kernel wakes only waiters of the same kind. */
void wake_static_guard(_Atomic uint32_t *guard) {
    syscall(SYS_futex, guard, FUTEX_WAKE, INT_MAX);
}
