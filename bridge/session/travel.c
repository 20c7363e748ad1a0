/* Undo and redo: a switch to another generation that is loaded already. It takes a pause and a commit, as a reload
 * does, but no look at the stacks, since no step that it can cross changes a layout or a signature. */
#include "session/reload.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void request_pause(struct session *session) {
    session->travel.serial = ++session->pause_serial;
    session->travel.committing = false;
    struct wire_order order = {.serial = session->travel.serial, .now = !safe_point_exists(session)};
    game_send(session->game, WIRE_PAUSE, &order, sizeof order);
}

static char *find_objection(struct session *session, int64_t target) {
    const struct timeline *timeline = &session->timeline;
    if (!session->ready || !session->connected)
        return string_copy("The game is not ready for reloads. `graft status` tells what is known.");
    if (session->reload || session->travel.committing || round_is_compiling(session->round))
        return string_copy("Another change is on its way into the game. Try again when it is in.");
    if (target < 0 || target > (int64_t)timeline->steps.count)
        return string_copy(target < 0 ? "There is nothing to undo: the game runs the code that it was built with."
                                      : "There is nothing to redo: the game runs the latest generation.");
    const struct timeline_step *step = timeline_barrier(timeline, (unsigned)target);
    return step ? string_format("Generation %u %s, which can't be undone. Take the edit back in the file and save it.",
                                step->generation, step->barrier)
                : NULL;
}

char *session_go_to(struct session *session, int64_t generation) {
    char *objection = find_objection(session, generation);
    if (objection)
        return objection;
    session->travel.target = (unsigned)generation;
    session->travel.started = uv_hrtime();
    request_pause(session);
    if (session->debugger_stopped)
        session_emit(session,
                     &(struct event){.kind = EVENT_QUEUED,
                                     .message = "The debugger has stopped the game; it switches on Continue."});
    session_status_changed(session);
    return NULL;
}

char *session_step(struct session *session, int steps) {
    return session_go_to(
        session, (int64_t)(session->travel.serial ? session->travel.target : session->timeline.running) + steps);
}

void travel_cancel(struct session *session) {
    if (session->travel.serial && (!session->travel.committing || !session->connected)) {
        game_send(session->game, WIRE_RESUME, &(struct wire_order){.serial = session->travel.serial},
                  sizeof(struct wire_order));
        session->travel = (struct travel){0};
    }
}

static void take_paused(struct session *session, const struct wire_paused *paused) {
    struct wire_order order = {.serial = paused->serial};
    if (paused->unprepared && !paused->stuck_thread) {
        game_send(session->game, WIRE_PREPARE, &order, sizeof order);
        return;
    }
    if (paused->stuck_thread) {
        struct list errors = {0};
        diagnostic_add(&errors, DIAGNOSTIC_THREAD_STUCK, (struct location){.file = session->project_folder},
                       "Thread %d did not pause.", paused->stuck_thread);
        travel_cancel(session);
        session_emit(session, &(struct event){.kind = EVENT_REFUSED, .diagnostics = errors});
        list_deinit(&errors, diagnostic_destroy);
        session_status_changed(session);
        return;
    }
    struct commit commit = {0};
    struct buffer body = {0};
    recovery_prepare_reload(session->recovery, &commit);
    timeline_write(&session->timeline, session->travel.target, &commit);
    commit_encode(&commit, paused->serial, &body);
    session->travel.committing = true;
    game_send(session->game, WIRE_COMMIT, body.bytes, body.size);
    buffer_deinit(&body);
    commit_deinit(&commit);
}

static void arrive(struct session *session, const struct wire_committed *result) {
    struct timeline *timeline = &session->timeline;
    unsigned from = timeline->running, to = session->travel.target, latest = (unsigned)timeline->steps.count;
    struct event event = {.kind = EVENT_RELOADED,
                          .generation = to,
                          .ms = (double)(uv_hrtime() - session->travel.started) / 1e6,
                          .pause_ms = (double)result->paused_ns / 1e6};
    event.stage_ms[STAGE_APPLY] = event.ms;
    struct list units = {0};
    for (unsigned i = from < to ? from : to; i < (from < to ? to : from); i++) {
        const struct timeline_step *step = timeline->steps.items[i];
        for (size_t j = 0; j < step->files.count; j++)
            if (!list_contains_string(&event.files, step->files.items[j]))
                list_push(&event.files, step->files.items[j]);
        for (size_t j = 0; j < step->versions.count; j++)
            list_push_unique(&units, ((struct version *)step->versions.items[j])->unit);
    }
    timeline->running = to;
    timeline_model(timeline, to);
    recovery_reloaded(session->recovery, &units);
    char *message = to == latest ? string_copy("The game runs the saved code again")
                                 : string_format("The game runs generation %u of %u, not the saved code", to, latest);
    event.message = message;
    session_emit(session, &event);
    free(message);
    list_deinit(&event.files, NULL);
    list_deinit(&units, NULL);
}

static void take_committed(struct session *session, const struct wire_committed *result) {
    if (result->outcome == WIRE_TOO_LATE) {
        request_pause(session);
        return;
    }
    struct list errors = {0};
    if (result->outcome == WIRE_APPLIED) {
        arrive(session, result);
    } else {
        diagnostic_add(&errors, DIAGNOSTIC_LOAD_FAILED, (struct location){.file = session->project_folder},
                       "The game could not write to its own code: %s.", strerror(result->error));
        session_emit(session, &(struct event){.kind = EVENT_REFUSED, .diagnostics = errors});
        list_deinit(&errors, diagnostic_destroy);
    }
    session->travel = (struct travel){0};
    session_status_changed(session);
    round_resume(session->round);
}

bool travel_receive(struct session *session, uint32_t kind, const void *body, size_t size) {
    uint32_t serial = session->travel.serial;
    if (serial && kind == WIRE_PAUSED && size >= sizeof(struct wire_paused) &&
        ((const struct wire_paused *)body)->serial == serial)
        take_paused(session, body);
    else if (serial && kind == WIRE_COMMITTED && size >= sizeof(struct wire_committed) &&
             ((const struct wire_committed *)body)->serial == serial)
        take_committed(session, body);
    else
        return false;
    return true;
}
