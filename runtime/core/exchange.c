/* One pause. The thread at the safe point stops the others, shows the bridge where they all are, and waits for its
 * word, which the service thread hands over. It waits only so long: a stalled bridge must not hang the game. */
#include "core/core.h"
#include "wire/resume.h"

#include <string.h>
#include <time.h>

enum {
    PATIENCE_MS = 10000
};

static _Atomic uint32_t awaited_serial; /* taken by whichever comes first: the answer, or the time-out */
static _Atomic uint32_t resumed_serial; /* RESUME may overtake the pause that it ends */
static struct message *_Atomic answer;
static _Atomic uint32_t doorbell, commit_count;
static _Atomic bool is_committing;
static struct wire_thread threads[WIRE_THREAD_LIMIT + 1];

/* ThreadSanitizer doesn't see the runtime's atomics, and would report the answer's handover as a race in the game. */
void __tsan_release(void *address) __attribute__((weak)); // NOLINT(bugprone-reserved-identifier): its own name
void __tsan_acquire(void *address) __attribute__((weak)); // NOLINT(bugprone-reserved-identifier): its own name

static uint64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static void ring(void) {
    doorbell++;
    wake_all(&doorbell);
}

static void send_committed(struct wire_committed committed, struct migration_report report) {
    channel_send(WIRE_COMMITTED, (struct iovec[]){{&committed, sizeof committed}, {(void *)report.bytes, report.size}},
                 2);
}

static bool take_wait(uint32_t serial) {
    return serial && atomic_compare_exchange_strong(&awaited_serial, &serial, 0);
}

void exchange_deliver(struct message *message) {
    struct wire_request order;
    memcpy(&order, message->body, sizeof order);
    bool is_resume = message->header.kind == WIRE_RESUME;
    if (is_resume && !order.return_slot && message->header.size == sizeof order) {
        safe_point_withdraw(order.serial);
        resumed_serial = order.serial > resumed_serial ? order.serial : resumed_serial;
        message_destroy(message);
    } else if (take_wait(order.serial)) {
        is_committing = message->header.kind == WIRE_COMMIT;
        if (__tsan_release)
            __tsan_release(message);
        answer = message;
    } else {
        send_committed((struct wire_committed){.serial = order.serial, .outcome = WIRE_TOO_LATE},
                       (struct migration_report){0});
        message_destroy(message);
    }
    ring();
}

void exchange_cancel(void) {
    resumed_serial = 0;
    ring();
}

uint32_t exchange_commit_count(void) {
    return commit_count;
}

bool exchange_is_committing(void) {
    return is_committing;
}

void exchange_stop_others(int32_t *stuck) {
    threads_pause(threads, stuck);
}

/* Null means: go on as if nothing had happened. */
static struct message *await_answer(uint32_t serial, bool on_service_thread) {
    uint64_t deadline = now_ns() + (uint64_t)PATIENCE_MS * 1000000U;
    for (;;) {
        uint32_t rings = doorbell;
        struct message *message = atomic_exchange(&answer, NULL);
        if (message && __tsan_acquire)
            __tsan_acquire(message);
        if (message)
            return message;
        bool over = resumed_serial >= serial || !channel_is_connected() || now_ns() > deadline;
        if (over && take_wait(serial))
            return NULL;
        if (on_service_thread)
            service_turn(100);
        else
            wait_while(&doorbell, rings, 100);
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

/* Resumes the other threads. */
static bool commit(const struct message *message, uint64_t paused_since) {
    struct wire_commit sizes;
    memcpy(&sizes, message->body, sizeof sizes);
    const char *migration = message->body + sizeof sizes;
    const char *writes = migration + wire_padded(sizes.migration_size);
    const char *calls = writes + sizes.writes_size;
    bool whole =
        sizeof sizes + wire_padded(sizes.migration_size) + sizes.writes_size + sizes.calls_size == message->header.size;

    struct wire_committed result = {.serial = sizes.serial, .outcome = WIRE_NOT_WRITTEN};
    struct migration_report report = {0};
    bool migrates = whole && sizes.migration_size;
    if (migrates && (result.error = patch_check(writes, sizes.writes_size)))
        migrates = false;
    else if (migrates && !migration_run(migration, sizes.migration_size, &report))
        result.outcome = WIRE_NOT_MIGRATED;
    else if (whole && !(result.error = patch_apply(writes, sizes.writes_size)))
        result.outcome = WIRE_APPLIED;
    if (result.outcome == WIRE_APPLIED)
        crash_reloaded();
    commit_count += result.outcome == WIRE_APPLIED;
    is_committing = false;
    if (result.outcome == WIRE_APPLIED && migrates) {
        coroutines_rehash();
        migration_settle();
    }

    /* Sent before the others go on, so that the bridge knows of the reload before it hears of a crash in it. */
    result.paused_ns = now_ns() - paused_since;
    send_committed(result, report);
    threads_hold(); /* the new code counts on its globals and members being constructed */
    for (size_t at = 0; result.outcome == WIRE_APPLIED && at + sizeof(void *) <= sizes.calls_size; at += sizeof(void *))
        crash_call_guarded(call_plain, *(void *const *)(calls + at));
    if (result.outcome == WIRE_APPLIED && migrates) /* a new member's initializer may use a new global */
        migration_construct();
    if (result.outcome == WIRE_APPLIED)
        resume_set_up();
    threads_release();
    if (migrates)
        migration_clean_up();
    return result.outcome == WIRE_APPLIED;
}

static struct next_pause read_resume(const struct message *message) {
    const struct wire_request *order = (const struct wire_request *)message->body;
    size_t trap_count = (message->header.size - sizeof *order) / sizeof(struct wire_code_trap);
    return (struct next_pause){order->return_slot,
                               code_traps_set((const struct wire_code_trap *)(order + 1), trap_count)};
}

bool exchange_run(uint32_t serial, enum wire_stop place, const struct wire_thread *self, struct next_pause *next) {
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
