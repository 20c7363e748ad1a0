/* Keeps the runtime's signals out of the sets that the game blocks or waits for. Audio and driver threads block all
 * signals, and many programs have a thread that waits for all. Such a thread could not be paused, or would be handed
 * the signal that was to pause it. */
#include "crash/handlers.h"
#include "system/libc_functions.h"
#include "system/library.h"
#include "system/signals.h"

#include <sys/signalfd.h>

/* Copies `set` to `rest` without the runtime's signals, and returns `rest`. Returns null for a null set. */
static const sigset_t *without_own(const sigset_t *set, sigset_t *rest) {
    if (!set)
        return NULL;
    *rest = *set;
    sigdelset(rest, RUNTIME_PAUSE_SIGNAL);
    crash_exempt_signals(rest);
    return rest;
}

static int change_mask(enum libc_name name, int how, const sigset_t *set, sigset_t *old) {
    int (*real)(int, const sigset_t *, sigset_t *) = libc_function(name);
    sigset_t rest;
    return real(how, how == SIG_UNBLOCK ? set : without_own(set, &rest), old);
}

RUNTIME_EXPORT int pthread_sigmask(int how, const sigset_t *restrict set, sigset_t *restrict old) {
    return change_mask(LIBC_PTHREAD_SIGMASK, how, set, old);
}

RUNTIME_EXPORT int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict old) {
    return change_mask(LIBC_SIGPROCMASK, how, set, old);
}

RUNTIME_EXPORT int sigsuspend(const sigset_t *set) {
    int (*real)(const sigset_t *) = libc_function(LIBC_SIGSUSPEND);
    sigset_t rest;
    return real(without_own(set, &rest));
}

RUNTIME_EXPORT int sigwait(const sigset_t *restrict set, int *restrict sig) {
    int (*real)(const sigset_t *, int *) = libc_function(LIBC_SIGWAIT);
    sigset_t rest;
    return real(without_own(set, &rest), sig);
}

RUNTIME_EXPORT int sigwaitinfo(const sigset_t *restrict set, siginfo_t *restrict info) {
    int (*real)(const sigset_t *, siginfo_t *) = libc_function(LIBC_SIGWAITINFO);
    sigset_t rest;
    return real(without_own(set, &rest), info);
}

RUNTIME_EXPORT int sigtimedwait(const sigset_t *restrict set, siginfo_t *restrict info,
                                const struct timespec *restrict timeout) {
    int (*real)(const sigset_t *, siginfo_t *, const struct timespec *) = libc_function(LIBC_SIGTIMEDWAIT);
    sigset_t rest;
    return real(without_own(set, &rest), info, timeout);
}

RUNTIME_EXPORT int signalfd(int fd, const sigset_t *mask, int flags) {
    int (*real)(int, const sigset_t *, int) = libc_function(LIBC_SIGNALFD);
    sigset_t rest;
    return real(fd, without_own(mask, &rest), flags);
}
