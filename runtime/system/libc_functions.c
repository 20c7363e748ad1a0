/* Looks up the libc functions that the runtime wraps. */
#include "system/libc_functions.h"

#include <dlfcn.h>

static const char *const symbols[LIBC_NAME_COUNT] = {
    [LIBC_DLCLOSE] = "dlclose",
    [LIBC_DLOPEN] = "dlopen",
    [LIBC_LONGJMP] = "longjmp",
    [LIBC_LONGJMP_CHK] = "__longjmp_chk",
    [LIBC_MAKECONTEXT] = "makecontext",
    [LIBC_MTX_LOCK] = "mtx_lock",
    [LIBC_MTX_UNLOCK] = "mtx_unlock",
    [LIBC_PTHREAD_CREATE] = "pthread_create",
    [LIBC_PTHREAD_MUTEX_LOCK] = "pthread_mutex_lock",
    [LIBC_PTHREAD_MUTEX_TRYLOCK] = "pthread_mutex_trylock",
    [LIBC_PTHREAD_MUTEX_UNLOCK] = "pthread_mutex_unlock",
    [LIBC_PTHREAD_SIGMASK] = "pthread_sigmask",
    [LIBC_SETCONTEXT] = "setcontext",
    [LIBC_SIGACTION] = "sigaction",
    [LIBC_SIGNAL] = "signal",
    [LIBC_SIGNALFD] = "signalfd",
    [LIBC_SIGPROCMASK] = "sigprocmask",
    [LIBC_SIGSUSPEND] = "sigsuspend",
    [LIBC_SIGTIMEDWAIT] = "sigtimedwait",
    [LIBC_SIGWAIT] = "sigwait",
    [LIBC_SIGWAITINFO] = "sigwaitinfo",
    [LIBC_SWAPCONTEXT] = "swapcontext",
    [LIBC_SYSV_SIGNAL] = "__sysv_signal",
    [LIBC_THRD_CREATE] = "thrd_create",
};

void *_Atomic libc_functions[LIBC_NAME_COUNT];

void *libc_function(enum libc_name name) {
    if (!libc_functions[name]) {
        /* RTLD_NEXT finds nothing if the runtime comes after libc in the search order, as it does when only a library
         * depends on it. */
        void *next = dlsym(RTLD_NEXT, symbols[name]);
        libc_functions[name] = next ? next : dlsym(RTLD_DEFAULT, symbols[name]);
    }
    return libc_functions[name];
}

/* Runs before the runtime's other constructors. A later dlsym() would be unsafe in a signal handler, and would wait for
 * any dlopen() that is under way. */
__attribute__((constructor(101))) static void find_all(void) {
    for (int name = 0; name < LIBC_NAME_COUNT; name++)
        libc_function(name);
}
