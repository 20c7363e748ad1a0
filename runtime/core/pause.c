/* The thread at the safe point stops the others, sends the bridge everyone's registers, and waits for an answer, which
 * the service thread hands over. The wait has a time limit, because a stalled bridge must not hang the game.
 *
 * If the answer is a commit, this thread applies it: first the migration, then the writes to code and data, then the
 * calls that construct what is new. The writes are checked before the migration runs, so a failure leaves the game as
 * it was. */
#include "core/pause.h"

#include "core/callbacks.h"
#include "core/coroutines.h"
#include "core/safe_point.h"
#include "core/service.h"
#include "core/threads.h"
#include "crash/guard.h"
#include "data/migrate.h"
#include "resume/code_traps.h"
#include "resume/return_traps.h"
#include "system/patch.h"
#include "system/sanitizers.h"
#include "system/wait.h"
#include "wire/resume.h"

#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum {
    TIMEOUT_MS = 10000
};

static _Atomic uint32_t awaited_serial; /* cleared by whichever comes first: the answer or the time-out */
static _Atomic uint32_t resumed_serial; /* of the latest RESUME, which may come before its pause begins */
static struct message *_Atomic answer;
static _Atomic uint32_t wake_count, commit_count;
static _Atomic bool is_committing;
static struct wire_thread threads[WIRE_THREAD_LIMIT + 1];

static uint64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static void wake_waiter(void) {
    wake_count++;
    wake_all(&wake_count);
}

static void send_committed(struct wire_committed committed, struct migration_report report) {
    channel_send(WIRE_COMMITTED, (struct iovec[]){{&committed, sizeof committed}, {(void *)report.bytes, report.size}},
                 2);
}

/* The answer and the time-out race for the end of a wait. True for the one that wins. */
static bool claim_wait(uint32_t serial) {
    return serial && atomic_compare_exchange_strong(&awaited_serial, &serial, 0);
}

void pause_deliver(struct message *message) {
    struct wire_request request;
    memcpy(&request, message->body, sizeof request);
    bool is_resume = message->header.kind == WIRE_RESUME;
    if (is_resume && !request.return_slot && message->header.size == sizeof request) {
        safe_point_withdraw(request.serial);
        resumed_serial = request.serial > resumed_serial ? request.serial : resumed_serial;
        message_destroy(message);
    } else if (claim_wait(request.serial)) {
        is_committing = message->header.kind == WIRE_COMMIT;
        /* ThreadSanitizer doesn't see the runtime's atomics, and would report this handover as a race. */
        if (__tsan_release)
            __tsan_release(message);
        answer = message;
    } else {
        send_committed((struct wire_committed){.serial = request.serial, .outcome = WIRE_TOO_LATE},
                       (struct migration_report){0});
        message_destroy(message);
    }
    wake_waiter();
}

void pause_cancel(void) {
    resumed_serial = 0;
    wake_waiter();
}

uint32_t pause_commit_count(void) {
    return commit_count;
}

bool pause_is_committing(void) {
    return is_committing;
}

void pause_stop_others(int32_t *stuck) {
    threads_pause(threads, stuck);
}

/* Null if the game is to go on unchanged. */
static struct message *await_answer(uint32_t serial, bool on_service_thread) {
    uint64_t deadline = now_ns() + (uint64_t)TIMEOUT_MS * 1000000U;
    for (;;) {
        uint32_t wakes = wake_count;
        struct message *message = atomic_exchange(&answer, NULL);
        if (message && __tsan_acquire)
            __tsan_acquire(message);
        if (message)
            return message;
        bool over = resumed_serial >= serial || !channel_is_connected() || now_ns() > deadline;
        if (over && claim_wait(serial))
            return NULL;
        if (on_service_thread)
            service_handle_one(100);
        else
            wait_while(&wake_count, wakes, 100);
    }
}

static struct message *pause_and_ask(struct wire_paused paused, const struct wire_thread *self) {
    if (self)
        threads[paused.thread_count++] = *self;
    paused.thread_count += threads_pause(threads + paused.thread_count, &paused.stuck_thread);
    struct coroutines coroutines = {0};
    if (!paused.stuck_thread) {
        code_traps_remove();
        coroutines_init(&coroutines, threads, paused.thread_count);
    }
    paused.coroutine_count = coroutines.count;
    paused.coroutines_unseen = coroutines.some_unseen;
    awaited_serial = paused.serial;
    struct iovec parts[] = {{&paused, sizeof paused},
                            {threads, paused.thread_count * sizeof *threads},
                            {coroutines.all, coroutines.count * sizeof *threads}};
    channel_send(WIRE_PAUSED, parts, 3);
    coroutines_deinit(&coroutines);
    return await_answer(paused.serial, !self);
}

static void call_plain(void *function) {
    ((void (*)(void))function)();
}

/* Applies a COMMIT, answers it, and lets the other threads go on. Returns whether it was applied. */
static bool commit(const struct message *message, uint64_t paused_since) {
    struct wire_commit sizes;
    memcpy(&sizes, message->body, sizeof sizes);
    const char *migration = message->body + sizeof sizes;
    const char *writes = migration + wire_padded(sizes.migration_size);
    const char *calls = writes + sizes.writes_size;
    bool is_well_formed =
        sizeof sizes + wire_padded(sizes.migration_size) + sizes.writes_size + sizes.calls_size == message->header.size;

    struct wire_committed result = {.serial = sizes.serial, .outcome = WIRE_NOT_WRITTEN};
    struct migration_report report = {0};
    bool migrates = is_well_formed && sizes.migration_size;
    if (migrates && (result.error = patch_check(writes, sizes.writes_size)))
        migrates = false;
    else if (migrates && !migrate_run(migration, sizes.migration_size, &report))
        result.outcome = WIRE_NOT_MIGRATED;
    else if (is_well_formed && !(result.error = patch_apply(writes, sizes.writes_size)))
        result.outcome = WIRE_APPLIED;
    if (result.outcome == WIRE_APPLIED)
        guard_clear_skips();
    commit_count += result.outcome == WIRE_APPLIED;
    is_committing = false;
    if (result.outcome == WIRE_APPLIED && migrates) {
        coroutines_rehash();
        migrate_construct_literals();
    }

    /* Sent before the others go on, so that the bridge knows of the reload before it hears of a crash in it. */
    result.paused_ns = now_ns() - paused_since;
    send_committed(result, report);
    threads_hold(); /* the new code counts on its globals and members being constructed */
    for (size_t at = 0; result.outcome == WIRE_APPLIED && at + sizeof(void *) <= sizes.calls_size; at += sizeof(void *))
        guard_call_callback(call_plain, *(void *const *)(calls + at));
    if (result.outcome == WIRE_APPLIED && migrates) /* a new member's initializer may use a new global */
        migrate_construct();
    if (result.outcome == WIRE_APPLIED)
        return_traps_run_set_ups();
    threads_release();
    if (migrates)
        migrate_clean_up();
    return result.outcome == WIRE_APPLIED;
}

static struct next_pause read_resume(const struct message *message) {
    const struct wire_request *request = (const struct wire_request *)message->body;
    size_t trap_count = (message->header.size - sizeof *request) / sizeof(struct wire_code_trap);
    return (struct next_pause){request->return_slot,
                               code_traps_set((const struct wire_code_trap *)(request + 1), trap_count)};
}

bool pause_run(uint32_t serial, enum wire_stop place, const struct wire_thread *self, struct next_pause *next) {
    uint64_t start = now_ns();
    struct wire_paused paused = {
        .serial = serial, .place = place, .unprepared = callbacks_exist(CALLBACK_BEFORE_RELOAD)};
    struct message *message = pause_and_ask(paused, self);
    bool prepared = message && message->header.kind == WIRE_PREPARE;
    if (prepared) {
        message_destroy(message);
        threads_resume();
        callbacks_run(CALLBACK_BEFORE_RELOAD);
        paused.unprepared = false;
        message = pause_and_ask(paused, self);
    }
    bool applied = false;
    *next = message && message->header.kind == WIRE_RESUME ? read_resume(message) : (struct next_pause){0};
    if (message && message->header.kind == WIRE_COMMIT)
        applied = commit(message, start);
    else
        threads_resume();
    message_destroy(message);
    if (applied || prepared)
        callbacks_run(CALLBACK_AFTER_RELOAD);
    return applied;
}
