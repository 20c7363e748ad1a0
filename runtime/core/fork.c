/* Keeps a fork() from happening while the service thread is inside the dynamic linker. The child has only the forking
 * thread, so a lock that the service thread held would stay locked there, and the child's first dlopen() or C++
 * exception would hang. Both sides give up waiting after a while, because a library's constructor may fork while its
 * own thread holds the dynamic linker's lock. */
#include "core/fork.h"

#include "core/service.h"
#include "resume/code_traps.h"
#include "system/patch.h"

#include <pthread.h>
#include <time.h>

enum {
    TIMEOUT_SECONDS = 5
};

static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool held;

void forks_hold(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += TIMEOUT_SECONDS;
    held = pthread_mutex_timedlock(&fork_lock, &deadline) == 0;
}

bool forks_try_hold(void) {
    held = pthread_mutex_trylock(&fork_lock) == 0;
    return held;
}

void forks_release(void) {
    if (held)
        pthread_mutex_unlock(&fork_lock);
    held = false;
}

/* The child has no service thread, must not talk to the game's bridge, and would wait forever at a code trap. */
static void detach_child(void) {
    if (!held)
        pthread_mutex_init(&fork_lock, NULL);
    forks_release();
    service_close_sockets();
    patch_close();
    if (code_traps_are_set() && patch_init()) {
        code_traps_remove();
        patch_close();
    }
}

void forks_init(void) {
    pthread_atfork(forks_hold, forks_release, detach_child);
}
