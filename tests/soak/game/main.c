/* The part of the game that is never edited: its threads, its coroutine and its loop.
 *
 * The workers run all the time, and check by themselves that no tick is lost and that their code never goes back. What
 * the model predicts happens only in frames, where each thread takes its turn after the last, and prints its state. */
#include <graft.h>

#include "frames.h"
#include "game.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum {
    LOWEST_PRIORITY = 19,
    TICKS_BETWEEN_NAPS = 100,
    NAP_US = 300,
    STACK_SIZE = 1 << 18
};

static struct worker {
    atomic_bool has_turn;
    long faults;
} workers[WORKERS];

static sem_t done;
static ucontext_t host, script;

void *allocate(unsigned long size) {
    return calloc(1, size);
}

void release(void *block) {
    free(block);
}

void print_number(const char *before, long number) {
    printf("%s%ld", before, number);
}

bool guard(void (*function)(void *)) {
    return graft_guard(function, NULL);
}

void script_yield(void) {
    swapcontext(&script, &host);
}

static void take_turn(struct worker *worker, struct entity *entity) {
    entity_turn(entity);
    print_number(" work=", work());
    print_number(" faults=", worker->faults);
    if (worker < workers + 2)
        hazard_visit(worker == workers ? WORKER_GUARDED : WORKER_UNGUARDED);
}

static void *run_worker(void *argument) {
    struct worker *worker = argument;
    struct entity *entity = entity_create(IN_ARRAY + ON_HEAP + (int)(worker - workers));
    setpriority(PRIO_PROCESS, (id_t)syscall(SYS_gettid), LOWEST_PRIORITY); /* on Linux, of this thread alone */
    sem_post(&done);
    for (long ticks = 0, newest = 0;; usleep(NAP_US)) {
        /* While there is a file of this name, the workers stay out of the way of any edit. */
        int count = access("calm", F_OK) == 0 ? 0 : TICKS_BETWEEN_NAPS;
        for (int i = 0; i < count; i++) {
            int stamp = work();
            worker->faults += stamp < newest || !entity_tick(entity, ticks++);
            newest = stamp;
        }
        if (atomic_exchange(&worker->has_turn, false)) {
            take_turn(worker, entity);
            sem_post(&done);
        }
    }
    return NULL;
}

static void await_worker(void) {
    while (sem_wait(&done) != 0)
        continue;
}

static void start(void) {
    entities_init();
    sem_init(&done, 0, 0);
    for (int i = 0; i < WORKERS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, run_worker, &workers[i]);
        await_worker();
    }
    getcontext(&script);
    script.uc_stack = (stack_t){.ss_sp = malloc(STACK_SIZE), .ss_size = STACK_SIZE};
    makecontext(&script, script_run, 0);
    swapcontext(&host, &script);
}

static void frame(void) {
    rules_turn();
    entities_turn();
    hazard_visit(MAIN_GUARDED);
    hazard_visit(MAIN_UNGUARDED);
    for (int i = 0; i < WORKERS; i++) {
        workers[i].has_turn = true;
        await_worker();
    }
    swapcontext(&host, &script);
    hazards_print();
}

int main(void) {
    start();
    while (next_frame())
        frame();
    return 0;
}
