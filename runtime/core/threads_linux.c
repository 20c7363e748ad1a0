/* Stops the game's other threads for a reload, each in the handler of a signal.
 *
 * A handler makes some system calls fail with EINTR whatever SA_RESTART says: poll, epoll_wait, nanosleep and others.
 * The game must not notice, so such a call is made again. The kernel has overwritten its number by then, which is why
 * that is read from /proc just before. Nothing here allocates, since a paused thread may hold any other lock. */
#include "core/core.h"
#include "core/machine_x86_64.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SLICE_MS = 2,
    PATIENCE_SLICES = 500,
    HOLD_MS = 1000
};

enum state {
    STATE_IGNORED,
    STATE_SIGNALLED,
    STATE_ARRIVING,
    STATE_BUSY,
    STATE_PAUSED,
    STATE_ASLEEP /* with the signal blocked; it is paused unseen if it wakes and takes the signal */
};

struct slot {
    _Atomic int id;
    _Atomic uint32_t state;
    long call; /* the system call that it was blocked in, or -1 */
    uint64_t call_end;
    struct wire_thread thread;
};

static struct slot slots[WIRE_THREAD_LIMIT];
static _Atomic uint32_t slot_count;
static _Atomic uint32_t pause_number;
static _Atomic uint32_t release_number; /* it lags behind while the threads are held */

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

/* The pause may be given up at any moment. Its number is read between two changes of state, and so is this pause's. */
static void arrive(struct slot *slot, ucontext_t *context) {
    bool is_awaited = change_state(slot, STATE_SIGNALLED, STATE_ARRIVING);
    if (!is_awaited && slot->state != STATE_ASLEEP)
        return;
    uint32_t number = pause_number;
    uint64_t pc = (uint64_t)*context_register(context, WIRE_PC);
    bool busy = allocator_is_busy() || coroutines_may_be_switching(pc) || resume_is_in_transit(pc);
    if (is_awaited)
        thread_describe(&slot->thread, context);
    bool is_on =
        is_awaited ? change_state(slot, STATE_ARRIVING, busy ? STATE_BUSY : STATE_PAUSED) : slot->state == STATE_ASLEEP;
    wake_all(&slot->state);
    if (!is_on || busy)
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

/* Empty if the thread has gone. */
static void read_about(int id, const char *topic, char *text, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", id, topic);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    text[got > 0 ? got : 0] = 0;
    if (descriptor >= 0)
        close(descriptor);
}

/* Only a system call that has passed signal_mask.c by can wait for the signal, which the game would then be handed. */
static bool waits_for_signal(uint64_t set) {
    return !libc_can_read(set, sizeof(uint64_t)) || *(const uint64_t *)set >> (RUNTIME_PAUSE_SIGNAL - 1) & 1;
}

static void signal_thread(struct slot *slot) {
    char text[256]; /* "running", or the number, six arguments, the stack pointer and the program counter */
    read_about(slot->id, "syscall", text, sizeof text);
    const char *last = strrchr(text, ' ');
    char *arguments = text;
    slot->call = last ? strtol(text, &arguments, 10) : -1;
    slot->call_end = last ? strtoull(last, NULL, 16) : 0;
    bool would_take_it = slot->call == SYS_rt_sigtimedwait && waits_for_signal(strtoull(arguments, NULL, 16));
    slot->state = would_take_it ? STATE_IGNORED : STATE_SIGNALLED;
    if (slot->state == STATE_SIGNALLED && tgkill(getpid(), slot->id, RUNTIME_PAUSE_SIGNAL) < 0)
        slot->state = STATE_IGNORED;
}

/* It has ended, or it sleeps with the signal blocked, as libc's own helper threads do. So does one that has crashed,
 * but that goes on with the game when the service thread brings its verdict, and is waited for by any other. */
static bool will_not_answer(int id) {
    char text[4096];
    uint32_t settled = crash_count_settled();
    read_about(id, "status", text, sizeof text);
    const char *state = strstr(text, "State:\t"), *blocked = strstr(text, "SigBlk:\t");
    if (!state || state[7] == 'Z' || state[7] == 'X')
        return true;
    if (crash_count_begun() != settled && gettid() != service_thread())
        return false;
    return state[7] == 'S' && blocked && strtoull(blocked + 8, NULL, 16) >> (RUNTIME_PAUSE_SIGNAL - 1) & 1;
}

static bool await_thread(struct slot *slot) {
    for (int slices = 0, tries = 0; slices < PATIENCE_SLICES && tries < 100 * PATIENCE_SLICES;) {
        uint32_t state = slot->state;
        if (state == STATE_PAUSED || state == STATE_ASLEEP || state == STATE_IGNORED)
            return true;
        if (state == STATE_BUSY) {
            usleep(20); /* lets it leave the handler, and the allocator */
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

/* Returns a thread that there is no room for, or 0. */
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
        /* One that was still running may have started another. */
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
