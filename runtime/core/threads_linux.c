/* Stops the game's other threads for a reload. Each is sent a signal, whose handler describes the thread in a slot and
 * waits. A thread in a place where it must not stay, such as inside malloc(), is let go and signalled again.
 *
 * A handler makes some system calls fail with EINTR whatever SA_RESTART says: poll, epoll_wait, nanosleep and others.
 * The game must not notice, so such a call is made again. The kernel has overwritten the call's number by then, which
 * is why the number is read from /proc just before the signal. Nothing here allocates, since a paused thread may hold
 * any lock. */
#include "core/threads.h"

#include "core/coroutines.h"
#include "core/service.h"
#include "crash/verdict.h"
#include "heap/allocator.h"
#include "resume/return_traps.h"
#include "system/machine.h"
#include "system/memory.h"
#include "system/process.h"
#include "system/signals.h"
#include "system/wait.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SLICE_MS = 2,
    TIMEOUT_SLICES = 500,
    HOLD_MS = 1000
};

enum state {
    STATE_IGNORED, /* no pause waits for the thread */
    STATE_SIGNALLED,
    STATE_ARRIVING, /* its handler is filling in the slot */
    STATE_BUSY,     /* it can't be paused where it is, and has to be signalled again */
    STATE_PAUSED,
    STATE_ASLEEP /* it sleeps with the signal blocked; if it wakes, it is paused but not described */
};

struct slot {
    _Atomic int id;
    _Atomic uint32_t state;
    long call;         /* the system call that it was blocked in, or -1 */
    uint64_t call_end; /* that call's return address */
    struct wire_thread thread;
};

static struct slot slots[WIRE_THREAD_LIMIT];
static _Atomic uint32_t slot_count;
static _Atomic uint32_t pause_number;
static _Atomic uint32_t release_number; /* lags behind pause_number while the threads are held */

void thread_describe(struct wire_thread *thread, ucontext_t *context) {
    *thread = (struct wire_thread){
        .id = gettid(), .interrupted = true, .thread_pointer = (uintptr_t)__builtin_thread_pointer()};
    for (int i = 0; i < WIRE_REGISTER_COUNT; i++) {
        thread->registers[i] = (uint64_t)*context_register(context, i);
        thread->saved_at[i] = (uintptr_t)context_register(context, i);
    }
}

static struct slot *slot_of(int id) {
    for (uint32_t i = 0; i < slot_count; i++)
        if (slots[i].id == id)
            return &slots[i];
    return NULL;
}

static bool change_state(struct slot *slot, uint32_t from, uint32_t to) {
    return atomic_compare_exchange_strong(&slot->state, &from, to);
}

/* Runs in the signal handler, and waits until the pause is over. The pausing thread may give up at any moment.
 * pause_number is read between two changes of the slot's state, so if both succeed, it is the number of the pause that
 * sent the signal. */
static void arrive(struct slot *slot, ucontext_t *context) {
    bool is_awaited = change_state(slot, STATE_SIGNALLED, STATE_ARRIVING);
    if (!is_awaited && slot->state != STATE_ASLEEP)
        return;
    uint32_t number = pause_number;
    uint64_t pc = (uint64_t)*context_register(context, WIRE_PC);
    bool busy = allocator_is_busy() || coroutines_may_be_switching(pc) || resume_is_in_transit(pc);
    if (is_awaited)
        thread_describe(&slot->thread, context);
    bool is_pause_open =
        is_awaited ? change_state(slot, STATE_ARRIVING, busy ? STATE_BUSY : STATE_PAUSED) : slot->state == STATE_ASLEEP;
    wake_all(&slot->state);
    if (!is_pause_open || busy)
        return;
    while (pause_number == number)
        wait_while(&pause_number, number, 1000);
    wait_while(&release_number, number, HOLD_MS);
}

static void on_pause_signal(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    int saved_errno = errno;
    struct slot *slot = slot_of(gettid());
    context_repeat_call(context, slot ? slot->call : -1, slot ? slot->call_end : 0);
    if (slot)
        arrive(slot, context);
    errno = saved_errno;
}

void threads_init(void) {
    struct sigaction action = {.sa_sigaction = on_pause_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(RUNTIME_PAUSE_SIGNAL, &action, NULL);
}

/* The text is empty if the thread has ended. */
static void read_thread_file(int id, const char *name, char *text, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", id, name);
    process_read_file(path, text, size);
}

/* Whether a thread in rt_sigtimedwait() would take the pause signal and hand it to the game. That happens only with a
 * raw system call, which bypasses signal_mask.c. */
static bool waits_for_signal(uint64_t set) {
    return !memory_can_read(set, sizeof(uint64_t)) || *(const uint64_t *)set >> (RUNTIME_PAUSE_SIGNAL - 1) & 1;
}

static void signal_thread(struct slot *slot) {
    char text[256]; /* "running", or the number, six arguments, the stack pointer and the program counter */
    read_thread_file(slot->id, "syscall", text, sizeof text);
    const char *last = strrchr(text, ' ');
    char *arguments = text;
    slot->call = last ? strtol(text, &arguments, 10) : -1;
    slot->call_end = last ? strtoull(last, NULL, 16) : 0;
    bool would_take_it = slot->call == SYS_rt_sigtimedwait && waits_for_signal(strtoull(arguments, NULL, 16));
    slot->state = would_take_it ? STATE_IGNORED : STATE_SIGNALLED;
    if (slot->state == STATE_SIGNALLED && !signals_send(slot->id, RUNTIME_PAUSE_SIGNAL))
        slot->state = STATE_IGNORED;
}

/* Whether the thread has ended, or sleeps with the signal blocked, as libc's helper threads do. A crashed thread that
 * waits for its verdict looks the same, but will run the game's code again, so the pause waits for it. Only the service
 * thread doesn't, since it has to deliver that verdict. */
static bool will_not_answer(int id) {
    char text[4096];
    uint32_t settled = verdict_count_settled();
    read_thread_file(id, "status", text, sizeof text);
    const char *state = strstr(text, "State:\t"), *blocked = strstr(text, "SigBlk:\t");
    if (!state || state[7] == 'Z' || state[7] == 'X')
        return true;
    if (verdict_count_asked() != settled && gettid() != service_thread())
        return false;
    return state[7] == 'S' && blocked && strtoull(blocked + 8, NULL, 16) >> (RUNTIME_PAUSE_SIGNAL - 1) & 1;
}

static bool await_thread(struct slot *slot) {
    for (int slices = 0, tries = 0; slices < TIMEOUT_SLICES && tries < 100 * TIMEOUT_SLICES;) {
        uint32_t state = slot->state;
        if (state == STATE_PAUSED || state == STATE_ASLEEP || state == STATE_IGNORED)
            return true;
        if (state == STATE_BUSY) {
            usleep(20); /* lets the thread leave the handler, and then the allocator */
            signal_thread(slot);
            tries++;
        } else if (!wait_while(&slot->state, state, SLICE_MS)) {
            if (state == STATE_SIGNALLED && will_not_answer(slot->id))
                change_state(slot, STATE_SIGNALLED, STATE_ASLEEP);
            slices++;
        }
    }
    return false;
}

/* Signals each thread that has no slot yet. Returns the id of one that there is no slot left for, or 0. */
static int signal_new_threads(void) {
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC), self = gettid(), extra = 0;
    if (folder < 0)
        return getpid();
    _Alignas(struct dirent64) char entries[2048];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            int id = (int)strtol(((struct dirent64 *)(entries + at))->d_name, NULL, 10);
            if (id <= 0 || id == self || id == service_thread() || slot_of(id))
                continue;
            if (slot_count == WIRE_THREAD_LIMIT) {
                extra = id;
                continue;
            }
            slots[slot_count].id = id;
            signal_thread(&slots[slot_count++]);
        }
    }
    close(folder);
    return extra;
}

uint32_t threads_pause(struct wire_thread *threads, int32_t *stuck) {
    uint32_t paused = 0;
    slot_count = 0;
    *stuck = signal_new_threads();
    for (uint32_t i = 0; i < slot_count && !*stuck; i++) {
        if (!await_thread(&slots[i]))
            *stuck = slots[i].id;
        else if (slots[i].state == STATE_PAUSED)
            threads[paused++] = slots[i].thread;
        /* A thread that was still running may have started another. */
        if (i + 1 == slot_count && !*stuck)
            *stuck = signal_new_threads();
    }
    return paused;
}

void threads_hold(void) {
    for (uint32_t i = 0; i < slot_count; i++)
        slots[i].state = STATE_IGNORED;
    pause_number++;
    if (slot_count)
        wake_all(&pause_number);
}

void threads_release(void) {
    release_number = pause_number;
    if (slot_count)
        wake_all(&release_number);
}

void threads_resume(void) {
    release_number = pause_number + 1;
    threads_hold();
}
