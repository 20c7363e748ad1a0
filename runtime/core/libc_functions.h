/* The runtime exports some of libc's functions under their own names, so that the game's calls come to it first. This
 * is the way on to the real ones. The allocator's are not here, since looking one up allocates. */
#pragma once

enum libc_name {
    LIBC_DLCLOSE,
    LIBC_DLOPEN,
    LIBC_LONGJMP,
    LIBC_LONGJMP_CHK,
    LIBC_MAKECONTEXT,
    LIBC_MTX_LOCK,
    LIBC_MTX_UNLOCK,
    LIBC_PTHREAD_CREATE,
    LIBC_PTHREAD_MUTEX_LOCK,
    LIBC_PTHREAD_MUTEX_TRYLOCK,
    LIBC_PTHREAD_MUTEX_UNLOCK,
    LIBC_PTHREAD_SIGMASK,
    LIBC_SETCONTEXT,
    LIBC_SIGACTION,
    LIBC_SIGNAL,
    LIBC_SIGNALFD,
    LIBC_SIGPROCMASK,
    LIBC_SIGSUSPEND,
    LIBC_SIGTIMEDWAIT,
    LIBC_SIGWAIT,
    LIBC_SIGWAITINFO,
    LIBC_SWAPCONTEXT,
    LIBC_SYSV_SIGNAL,
    LIBC_THRD_CREATE,
    LIBC_NAME_COUNT
};

/* Null until the runtime's constructors have run, or the function was asked for. */
extern void *_Atomic libc_functions[LIBC_NAME_COUNT];
/* Safe in a signal handler. */
void *libc_function(enum libc_name name);
