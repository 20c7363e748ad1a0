/* Keeps the signal that pauses threads unblocked. Audio and driver threads block all signals; they get all but this. */
#include "core/runtime.h"

#include <dlfcn.h>

typedef int mask_function(int, const sigset_t *, sigset_t *);

static mask_function *_Atomic next_pthread_sigmask, *_Atomic next_sigprocmask;

/* Both may be called from a signal handler, where dlsym() must not be. */
__attribute__((constructor)) static void find_next(void) {
    next_pthread_sigmask = (mask_function *)dlsym(RTLD_NEXT, "pthread_sigmask");
    next_sigprocmask = (mask_function *)dlsym(RTLD_NEXT, "sigprocmask");
}

static int change_mask(mask_function *_Atomic *next, int how, const sigset_t *set, sigset_t *old) {
    if (!*next)
        find_next();
    if (!set || how == SIG_UNBLOCK)
        return (*next)(how, set, old);
    sigset_t rest = *set;
    sigdelset(&rest, RUNTIME_PAUSE_SIGNAL);
    crash_exempt_signals(&rest);
    return (*next)(how, &rest, old);
}

RUNTIME_EXPORT int pthread_sigmask(int how, const sigset_t *restrict set, sigset_t *restrict old) {
    return change_mask(&next_pthread_sigmask, how, set, old);
}

RUNTIME_EXPORT int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict old) {
    return change_mask(&next_sigprocmask, how, set, old);
}
