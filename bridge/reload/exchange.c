/* The bridge's side of a pause, for reloads and for undo alike: it asks for one, has the game's callbacks prepare, and
 * sends a commit or lets the game go on. There is one exchange at a time. A pause that nobody waits for any more is
 * ended at once. */
#include "reload/state.h"

#include "base/memory.h"

#include <string.h>

static void send_order(struct session *session, enum wire_kind kind, struct wire_request order) {
    game_send(session->game, kind, &order, sizeof order);
}

void exchange_request(struct session *session, struct exchange_hooks hooks, bool now) {
    struct exchange *exchange = &session->exchange;
    *exchange = (struct exchange){.hooks = hooks, .serial = exchange->serial + 1};
    send_order(session, WIRE_PAUSE, (struct wire_request){.serial = exchange->serial, .now = now});
}

void exchange_resume(struct session *session, uint64_t return_slot) {
    send_order(session, WIRE_RESUME,
               (struct wire_request){.serial = session->exchange.serial, .return_slot = return_slot});
    session->exchange.serial += return_slot != 0;
}

void exchange_set_traps(struct session *session, const struct wire_code_trap_list *traps, bool pauses) {
    struct buffer body = {0};
    buffer_append(&body, &(struct wire_request){.serial = session->exchange.serial}, sizeof(struct wire_request));
    buffer_append(&body, traps->items, list_size(traps));
    game_send(session->game, WIRE_RESUME, body.bytes, body.size);
    session->exchange.serial += pauses;
    buffer_deinit(&body);
}

void exchange_cancel(struct session *session, const void *user) {
    if (session->exchange.hooks.user != user)
        return;
    exchange_resume(session, 0);
    session->exchange = (struct exchange){.serial = session->exchange.serial};
}

bool exchange_prepare(struct session *session, unsigned generation, struct commit *commit) {
    if (session->exchange.paused.unprepared) {
        send_order(session, WIRE_PREPARE, (struct wire_request){.serial = session->exchange.serial});
        return false;
    }
    recovery_prepare_reload(session->recovery, commit);
    timeline_write(&session->timeline, generation, commit);
    return true;
}

bool exchange_commit(struct session *session, struct commit *commit, const struct string_list *files) {
    struct exchange *exchange = &session->exchange;
    struct buffer body = {0};
    commit_encode(commit, exchange->serial, &body);
    exchange->committing = body.size <= WIRE_SIZE_LIMIT;
    if (exchange->committing && exchange->paused.place != WIRE_STOP_ANYWHERE)
        assets_join_commit(session->assets, exchange->serial, files);
    if (exchange->committing)
        game_send(session->game, WIRE_COMMIT, body.bytes, body.size);
    buffer_deinit(&body);
    return exchange->committing;
}

char *exchange_explain_stuck(const struct wire_paused *paused) {
    return string_format("Thread %d did not pause, or the game has more than %d threads.", paused->stuck_thread,
                         WIRE_THREAD_LIMIT);
}

char *exchange_explain_unwritten(const struct wire_committed *result) {
    return string_format("The game could not write to its own code: %s.", strerror(result->error));
}

static void take_paused(struct session *session, const struct wire_paused *paused, size_t size) {
    struct exchange *exchange = &session->exchange;
    if (!exchange->hooks.user || paused->serial != exchange->serial || exchange->committing ||
        size != sizeof *paused + (paused->thread_count + paused->coroutine_count) * sizeof(struct wire_thread)) {
        send_order(session, WIRE_RESUME, (struct wire_request){.serial = paused->serial});
        return;
    }
    exchange->paused = *paused;
    exchange->hooks.paused(exchange->hooks.user, paused, (const struct wire_thread *)(paused + 1));
}

static void take_committed(struct session *session, const struct wire_committed *result, size_t size) {
    struct exchange exchange = session->exchange;
    bool is_missed = result->outcome == WIRE_TOO_LATE;
    if (!exchange.hooks.user || result->serial != exchange.serial || (!is_missed && !exchange.committing))
        return;
    session->exchange = (struct exchange){.serial = exchange.serial};
    session->commit_count += result->outcome == WIRE_APPLIED;
    if (is_missed)
        exchange.hooks.missed(exchange.hooks.user);
    else
        exchange.hooks.committed(exchange.hooks.user, result, result + 1, size - sizeof *result);
}

void exchange_receive(struct session *session, uint32_t kind, const void *body, size_t size) {
    if (kind == WIRE_PAUSED && size >= sizeof(struct wire_paused))
        take_paused(session, body, size);
    else if (kind == WIRE_COMMITTED && size >= sizeof(struct wire_committed))
        take_committed(session, body, size);
}
