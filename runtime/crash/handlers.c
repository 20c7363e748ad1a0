/* Catches the signals of a crash, and shares them with the game.
 *
 * The kernel keeps one handler for each signal, and that handler stays Graft's. A handler that the game installs,
 * before Graft starts or after, is only noted here. sigaction() reports it back as if it were in place, and it is
 * called for each signal that Graft does not recover from. */
#include "crash/handlers.h"

#include "crash/libc_locks.h"
#include "crash/signal_stacks.h"
#include "crash/verdict.h"
#include "system/libc_functions.h"
#include "system/library.h"
#include "system/machine.h"
#include "system/process.h"
#include "system/signals.h"
#include "wire/crash.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static const int caught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

enum {
    CAUGHT_COUNT = sizeof caught / sizeof *caught
};

static _Atomic bool installed;
static atomic_flag actions_lock = ATOMIC_FLAG_INIT;
static struct sigaction game_actions[CAUGHT_COUNT];

/* The frame from which the game's own handler was called. It may be stale, since a handler can leave by longjmp(). */
static _Thread_local uint64_t game_handler_frame;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    int (*real)(int, const struct sigaction *, struct sigaction *) = libc_function(LIBC_SIGACTION);
    return real(number, action, old);
}

/* The action that the game has asked for. Null for a signal that Graft doesn't catch. */
static struct sigaction *game_action(int number) {
    for (int i = 0; i < CAUGHT_COUNT && installed; i++)
        if (caught[i] == number)
            return &game_actions[i];
    return NULL;
}

/* Returns the old action. `action` may be null. */
static struct sigaction exchange_action(struct sigaction *slot, const struct sigaction *action) {
    sigset_t mask;
    signals_block_all(&mask);
    while (atomic_flag_test_and_set(&actions_lock))
        sched_yield();
    struct sigaction old = *slot;
    if (action)
        *slot = *action;
    atomic_flag_clear(&actions_lock);
    signals_set_mask(&mask, NULL);
    return old;
}

/* The signal comes again once the handler has returned, so that a core dump shows the crash itself. */
static void die(int number, siginfo_t *info) {
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    signals_send_again(number, info);
}

/* Does what the kernel would have done with the game's own action. */
static void pass_on(int number, siginfo_t *info, ucontext_t *context) {
    struct sigaction action = exchange_action(game_action(number), NULL);
    bool is_fault = info->si_code > 0;
    if (action.sa_handler == SIG_DFL || (action.sa_handler == SIG_IGN && is_fault))
        die(number, info);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return;
    if (action.sa_flags & SA_RESETHAND)
        exchange_action(game_action(number), &(struct sigaction){.sa_handler = SIG_DFL});

    sigset_t mask;
    sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&mask, number);
    signals_set_mask(&mask, NULL);
    uint64_t outer = game_handler_frame;
    game_handler_frame = (uint64_t)__builtin_frame_address(0);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    game_handler_frame = outer;
}

/* A signal from another process is no crash, nor is the abort() with which the game's own handler ends. The exception
 * is a signal from the debugger: once lldb has run code at a crash, as it does for a watch, the kernel names lldb as
 * the sender of the crash's signal. */
static bool is_new_crash(const siginfo_t *info, ucontext_t *context) {
    uint64_t stack_pointer = (uint64_t)*context_register(context, WIRE_SP);
    if (stack_pointer < game_handler_frame && stack_pointer >= (uint64_t)context->uc_stack.ss_sp)
        return false;
    return info->si_code > 0 || (info->si_code == SI_TKILL && info->si_pid == getpid()) ||
           process_signal_is_from_debugger(info);
}

/* lldb may deliver a signal twice if the game stops again at once, as when a fix is loaded on Continue. The duplicate
 * is pending until this handler ends, and would then look like a crash in the caller. */
static void drop_duplicate(int number) {
    siginfo_t info;
    if (signals_take_pending(number, &info) && !process_signal_is_from_debugger(&info))
        signals_send_again(number, &info);
}

static void on_crash(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    bool recovered = is_new_crash(info, context) && verdict_settle(number, info, context);
    if (recovered)
        drop_duplicate(number);
    errno = saved_errno;
    if (!recovered)
        pass_on(number, info, context);
}

static void on_abandon(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    verdict_settle(number, info, context);
    errno = saved_errno;
}

/* The handlers block all signals. That includes the pause for a reload, which could move the code or data that a
 * verdict is about. */
void crash_handlers_init(void) {
    libc_locks_init();
    signal_stacks_init();
    struct sigaction action = {.sa_sigaction = on_abandon, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    real_sigaction(WIRE_ABANDON_SIGNAL, &action, NULL);
    for (int i = 0; i < CAUGHT_COUNT; i++)
        real_sigaction(caught[i], NULL, &game_actions[i]);
    installed = true;
    action.sa_sigaction = on_crash;
    for (int i = 0; i < CAUGHT_COUNT; i++)
        real_sigaction(caught[i], &action, NULL);
}

/* A game that resets every signal doesn't mean the runtime's own, and would be killed by the next one of those. */
static bool resets_own_signal(int number, sighandler_t handler) {
    return (number == RUNTIME_PAUSE_SIGNAL || number == WIRE_ABANDON_SIGNAL) &&
           (handler == SIG_DFL || handler == SIG_IGN);
}

RUNTIME_EXPORT int sigaction(int sig, const struct sigaction *act, struct sigaction *oact) {
    struct sigaction *slot = game_action(sig);
    if (!slot)
        return real_sigaction(sig, act && resets_own_signal(sig, act->sa_handler) ? NULL : act, oact);
    struct sigaction copy = act ? *act : (struct sigaction){0}; /* a bad pointer must not fault under the lock */
    struct sigaction old = exchange_action(slot, act ? &copy : NULL);
    if (oact)
        *oact = old;
    return 0;
}

static sighandler_t set_handler(enum libc_name name, int number, sighandler_t handler, int flags) {
    struct sigaction *slot = game_action(number);
    if (slot && handler != SIG_ERR)
        return exchange_action(slot, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}).sa_handler;
    if (resets_own_signal(number, handler))
        return SIG_DFL;
    sighandler_t (*real)(int, sighandler_t) = libc_function(name);
    return real(number, handler);
}

RUNTIME_EXPORT sighandler_t signal(int sig, sighandler_t handler) {
    return set_handler(LIBC_SIGNAL, sig, handler, SA_RESTART);
}

/* What signal() stands for in strict ISO C, as with -std=c11. */
RUNTIME_EXPORT sighandler_t __sysv_signal(int sig, sighandler_t handler) {
    return set_handler(LIBC_SYSV_SIGNAL, sig, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

void crash_exempt_signals(sigset_t *set) {
    for (int i = 0; i < CAUGHT_COUNT; i++)
        if (caught[i] != SIGABRT) /* abort() unblocks it */
            sigdelset(set, caught[i]);
    sigdelset(set, WIRE_ABANDON_SIGNAL);
}
