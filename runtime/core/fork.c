/* Keeps a fork() away from the service thread's calls of the dynamic linker. The child has only the forking thread, so
 * a lock that the service thread held would stay locked there, and the child's first dlopen() or C++ exception would
 * hang. Neither side waits for ever: a library's constructor may fork while it holds the dynamic linker itself. */
#include "core/core.h"

#include <pthread.h>
#include <time.h>

enum {
    PATIENCE_S = 5
};

static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool held;

void forks_hold(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_S;
    held = pthread_mutex_timedlock(&turnstile, &deadline) == 0;
}

bool forks_try_hold(void) {
    held = pthread_mutex_trylock(&turnstile) == 0;
    return held;
}

void forks_release(void) {
    if (held)
        pthread_mutex_unlock(&turnstile);
    held = false;
}

/* The child has no service thread, and must not speak for the game. */
static void leave_child_alone(void) {
    if (!held)
        pthread_mutex_init(&turnstile, NULL);
    forks_release();
    service_forget();
    patch_forget();
    if (code_traps_are_set() && patch_init()) {
        code_traps_remove();
        patch_forget();
    }
}

void forks_init(void) {
    pthread_atfork(forks_hold, forks_release, leave_child_alone);
}
