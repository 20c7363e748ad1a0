/* Gives each thread an alternate stack for signal handlers. After a stack overflow, a handler would have no room on the
 * thread's own stack. */
#include "crash/signal_stacks.h"

#include "crash/handlers.h"
#include "system/libc_functions.h"
#include "system/library.h"
#include "system/sanitizers.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <threads.h>

enum {
    GUARD_SIZE = 4096,
    STACK_SIZE = 256 * 1024 /* the game's own handlers run here too; pages cost nothing until they are used */
};

/* What a new thread is to run. It is passed at the bottom of the thread's alternate stack. */
struct start {
    void *routine;
    void *argument;
};

static pthread_key_t stack_key;
static pthread_once_t stack_key_once = PTHREAD_ONCE_INIT;

/* Null if the thread gets no stack from the runtime. AddressSanitizer gives one to each thread that it knows, which
 * leaves out C11's, and unmaps whichever stack it finds when the thread ends. ThreadSanitizer lets nothing run on a new
 * thread before its own code. */
static void *stack_create(bool is_c11) {
    if ((__asan_unpoison_memory_region && !is_c11) || __tsan_init)
        return NULL;
    char *pages =
        mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    mprotect(pages, GUARD_SIZE, PROT_NONE);
    return pages + GUARD_SIZE;
}

static void stack_destroy(void *stack) {
    stack_t current;
    sigaltstack(NULL, &current);
    if (current.ss_sp != stack || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap((char *)stack - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
}

static void create_key(void) {
    pthread_key_create(&stack_key, stack_destroy);
}

static void install_stack(void *stack) {
    pthread_once(&stack_key_once, create_key);
    pthread_setspecific(stack_key, stack);
    stack_t current;
    sigaltstack(NULL, &current);
    if (current.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL);

    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    crash_exempt_signals(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void signal_stacks_init(void) {
    void *stack = stack_create(false);
    if (stack)
        install_stack(stack);
}

static void *start_pthread(void *stack) {
    struct start start = *(struct start *)stack;
    install_stack(stack);
    return ((void *(*)(void *))start.routine)(start.argument);
}

static int start_thrd(void *stack) {
    struct start start = *(struct start *)stack;
    install_stack(stack);
    return ((thrd_start_t)start.routine)(start.argument);
}

RUNTIME_EXPORT int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                                  void *arg) {
    int (*real)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) = libc_function(LIBC_PTHREAD_CREATE);
    struct start *start = stack_create(false);
    if (!start)
        return real(newthread, attr, start_routine, arg);
    *start = (struct start){(void *)start_routine, arg};
    int error = real(newthread, attr, start_pthread, start);
    if (error)
        stack_destroy(start);
    return error;
}

RUNTIME_EXPORT int thrd_create(thrd_t *thr, thrd_start_t func, void *arg) {
    int (*real)(thrd_t *, thrd_start_t, void *) = libc_function(LIBC_THRD_CREATE);
    struct start *start = stack_create(true);
    if (!start)
        return real(thr, func, arg);
    *start = (struct start){(void *)func, arg};
    int result = real(thr, start_thrd, start);
    if (result != thrd_success)
        stack_destroy(start);
    return result;
}
