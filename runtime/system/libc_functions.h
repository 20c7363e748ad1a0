/* The runtime wraps some of libc's functions: it exports their names, so that the game's calls come to it first. This
 * table leads on to the real functions. malloc() and its relatives are not in it, because looking a function up
 * allocates. */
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

/* For a wrapper that can't afford a call. An entry is null until the function has been looked up. */
extern void *_Atomic libc_functions[LIBC_NAME_COUNT];
/* Returns the real function. Safe in a signal handler. */
void *libc_function(enum libc_name name);
