/* The runtime knows nothing of the game's functions, so a crashed thread sends its registers to the bridge and waits.
 * The service thread puts the answer in a mailbox. If no bridge answers, the thread leaves its innermost guard, or else
 * the crash takes its normal course. */
#include "crash/verdict.h"

#include "core/channel.h"
#include "core/threads.h"
#include "crash/exception.h"
#include "crash/guard.h"
#include "crash/recover.h"
#include "heap/allocator.h"
#include "system/signals.h"
#include "system/wait.h"
#include "wire/crash.h"

#include <execinfo.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The wait is counted in slices, so that a long stop in a debugger uses up only one. */
enum {
    SLICE_MS = 100,
    SLICE_LIMIT = 200,
    ASK_AGAIN_NS = 200 * 1000
};

enum mailbox_state {
    MAILBOX_EMPTY,
    MAILBOX_AWAITED,
    MAILBOX_FILLING,
    MAILBOX_FULL
};

/* The lock on the variables below: the id of the process, or 0. So a lock that a forked child has inherited is free. */
static _Atomic uint32_t asking_process;
static _Atomic uint32_t mailbox_state;
static _Atomic uint32_t ticket;
static _Atomic int asking_thread;
static struct wire_verdict mailbox;

static _Atomic uint32_t asked_count, settled_count;

uint32_t verdict_count_asked(void) {
    return asked_count;
}

uint32_t verdict_count_settled(void) {
    return settled_count;
}

static void take_turn(void) {
    uint32_t self = (uint32_t)getpid();
    asked_count++;
    while (atomic_exchange(&asking_process, self) == self)
        wait_while(&asking_process, self, SLICE_MS);
}

static void end_turn(void) {
    settled_count++;
    asking_process = 0;
    wake_all(&asking_process);
}

static bool change_mailbox(uint32_t from, uint32_t to) {
    return atomic_compare_exchange_strong(&mailbox_state, &from, to);
}

static bool ask_bridge(struct wire_crash *crash, struct wire_verdict *verdict) {
    crash->ticket = ++ticket;
    asking_thread = crash->thread.id;
    mailbox_state = MAILBOX_AWAITED;
    if (channel_send(WIRE_CRASH, &(struct iovec){crash, sizeof *crash}, 1))
        for (int i = 0; i < SLICE_LIMIT && mailbox_state == MAILBOX_AWAITED; i++)
            wait_while(&mailbox_state, MAILBOX_AWAITED, SLICE_MS);
    change_mailbox(MAILBOX_AWAITED, MAILBOX_EMPTY);
    while (mailbox_state == MAILBOX_FILLING)
        wait_while(&mailbox_state, MAILBOX_FILLING, SLICE_MS);
    *verdict = mailbox;
    return change_mailbox(MAILBOX_FULL, MAILBOX_EMPTY) && verdict->ticket == crash->ticket;
}

void verdict_receive(const void *body, size_t size) {
    struct wire_verdict verdict;
    if (size != sizeof verdict)
        return;
    memcpy(&verdict, body, sizeof verdict);
    int thread = asking_thread;
    if (verdict.ticket != ticket || !change_mailbox(MAILBOX_AWAITED, MAILBOX_FILLING))
        return;
    mailbox = verdict;
    mailbox_state = MAILBOX_FULL;
    wake_all(&mailbox_state);
    if (verdict.action == WIRE_ASK_AGAIN) {
        nanosleep(&(struct timespec){.tv_nsec = ASK_AGAIN_NS}, NULL);
        signals_send(thread, WIRE_ABANDON_SIGNAL);
    }
}

void verdict_cancel(void) {
    change_mailbox(MAILBOX_AWAITED, MAILBOX_EMPTY);
    wake_all(&mailbox_state);
}

static void print(const char *text) {
    ssize_t ignored = write(STDERR_FILENO, text, strlen(text));
    (void)ignored;
}

static void print_place(const char *label, uint64_t address) {
    print(label);
    backtrace_symbols_fd(&(void *){(void *)address}, 1, STDERR_FILENO);
}

static const char *signal_name(int signal) {
    switch (signal) {
    case SIGFPE:
        return "an arithmetic error";
    case SIGILL:
        return "an illegal instruction";
    case SIGABRT:
        return "an abort";
    default:
        return "a bad memory access";
    }
}

static struct wire_verdict decide_alone(const struct wire_crash *crash) {
    if (!crash->guard || crash->signal == WIRE_ABANDON_SIGNAL)
        return (struct wire_verdict){.action = WIRE_PASS_ON};
    if (crash->in_allocator) {
        print("graft: can't recover from a crash inside the allocator: the heap may be damaged\n");
        return (struct wire_verdict){.action = WIRE_PASS_ON};
    }
    print("graft: skipping a guarded call after ");
    print(signal_name(crash->signal));
    print("; start the game with `graft run` to see its source lines\n");
    print_place("  at ", crash->thread.registers[WIRE_PC]);
    print_place("  in ", ((const struct wire_guard *)crash->guard)->function);
    return (struct wire_verdict){.action = WIRE_LEAVE_GUARD, .guard = crash->guard};
}

bool verdict_settle(int signal, const siginfo_t *info, ucontext_t *context) {
    struct wire_crash crash = {.signal = signal,
                               .code = info->si_code,
                               .in_allocator = allocator_is_busy(),
                               .address = (uint64_t)info->si_addr};
    thread_describe(&crash.thread, context);
    crash.guard = (uint64_t)guard_innermost(crash.thread.registers[WIRE_SP]);
    if (signal == SIGABRT && !crash.in_allocator)
        exception_describe(&crash);

    take_turn();
    struct wire_verdict verdict;
    if (!ask_bridge(&crash, &verdict))
        verdict = decide_alone(&crash);
    bool recovers = verdict.action == WIRE_LEAVE_GUARD || verdict.action == WIRE_RETURN || verdict.action == WIRE_PARK;
    if (recovers && verdict.ends_exception && crash.exception_type[0])
        exception_end();
    exception_reset_statics(&verdict);
    if (recovers)
        crash_recover(context, &verdict);
    end_turn();
    return recovers;
}
