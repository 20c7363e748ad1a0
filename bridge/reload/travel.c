/* Undo and redo: a switch to another generation that is loaded already. It takes a pause and a commit, as a reload
 * does. No step that it can cross changes a layout or a signature, so only the calls that have been resumed matter. */
#include "reload/reload.h"

#include "base/memory.h"
#include "reload/running.h"
#include "reload/takeover.h"

#include <stdlib.h>
#include <string.h>

static void request_pause(void *session);

static char *find_objection(struct session *session, int64_t target) {
    const struct timeline *timeline = &session->timeline;
    if (!session->ready || !session->connected)
        return string_copy("The game is not ready for reloads. `graft status` tells what is known.");
    if (session->reload || session->exchange.committing || round_is_compiling(session->round))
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
    travel_cancel(session);
    session->travel = (struct travel){.is_on = true,
                                      .target = (unsigned)generation,
                                      .started = uv_hrtime(),
                                      .running = running_create(&(struct running_options){
                                          session, NULL, (unsigned)generation, request_pause, session})};
    retirement_recall(session, (unsigned)generation);
    request_pause(session);
    if (session->debugger_stopped)
        session_emit(session,
                     &(struct event){.kind = EVENT_QUEUED,
                                     .message = "The debugger has stopped the game; it switches on Continue."});
    session_status_changed(session);
    return NULL;
}

char *session_step(struct session *session, int steps) {
    return session_go_to(session,
                         (int64_t)(session->travel.is_on ? session->travel.target : session->timeline.running) + steps);
}

static void end(struct session *session) {
    running_destroy(session->travel.running);
    list_deinit(&session->travel.warnings, diagnostic_destroy);
    session->travel = (struct travel){0};
}

void travel_cancel(struct session *session) {
    if (session->travel.is_on && (!session->exchange.committing || !session->connected)) {
        exchange_cancel(session, session);
        end(session);
    }
}

static void refuse_with(struct session *session, const struct diagnostic_list *errors) {
    struct event event = {.kind = EVENT_REFUSED};
    diagnostics_merge(&event.diagnostics, errors);
    travel_cancel(session);
    session_emit(session, &event);
    session_status_changed(session);
    event_deinit(&event);
}

/* Takes over `why`. */
static void refuse(struct session *session, enum diagnostic_kind kind, char *why) {
    struct diagnostic_list errors = {0};
    diagnostic_add(&errors, kind, (struct location){.file = session->project_folder}, "%s", why);
    refuse_with(session, &errors);
    list_deinit(&errors, diagnostic_destroy);
    free(why);
}

static void commit_travel(struct session *session, enum running_verdict verdict) {
    const struct running_findings *findings = running_findings(session->travel.running);
    struct commit commit = {0};
    struct diagnostic_list errors = {0};
    diagnostics_merge(&errors, &findings->diagnostics);
    list_deinit(&session->travel.warnings, diagnostic_destroy);
    diagnostics_merge(&session->travel.warnings, &findings->diagnostics);
    if (verdict != RUNNING_READY || !running_write(session->travel.running, &commit, &errors)) {
        refuse_with(session, &errors);
    } else if (exchange_prepare(session, session->travel.target, &commit)) {
        takeover_record_commit(session, NULL, session->travel.running, session->travel.target);
        if (!exchange_commit(session, &commit, &(struct string_list){0}))
            refuse(session, DIAGNOSTIC_LOAD_FAILED, string_copy("The changed initial values take more than 1 GiB."));
    }
    list_deinit(&errors, diagnostic_destroy);
    commit_deinit(&commit);
}

static void on_paused(void *user, const struct wire_paused *paused, const struct wire_thread *threads) {
    struct session *session = user;
    if (paused->stuck_thread) {
        refuse(session, DIAGNOSTIC_THREAD_STUCK, exchange_explain_stuck(paused));
        return;
    }
    size_t count = session->activations.count || recovery_is_parked(session->recovery) ? paused->thread_count : 0;
    struct stack *stacks = memory_alloc((count + 1) * sizeof *stacks);
    for (size_t i = 0; i < count; i++)
        stack_init(&stacks[i], session->program, game_memory(session->game), &threads[i]);
    enum running_verdict verdict = running_examine(
        session->travel.running, (struct running_pause){stacks, count, paused->place != WIRE_STOP_ANYWHERE});
    if (verdict != RUNNING_WAITS)
        commit_travel(session, verdict);
    for (size_t i = 0; i < count; i++)
        stack_deinit(&stacks[i]);
    free(stacks);
}

static void arrive(struct session *session, const struct wire_committed *result) {
    struct timeline *timeline = &session->timeline;
    unsigned from = timeline->running, to = session->travel.target, latest = (unsigned)timeline->steps.count;
    struct event event = {.kind = EVENT_RELOADED,
                          .generation = to,
                          .ms = (double)(uv_hrtime() - session->travel.started) / 1e6,
                          .pause_ms = (double)result->paused_ns / 1e6};
    event.stage_ms[STAGE_APPLY] = event.ms;
    struct live_unit_list units = {0};
    for (unsigned i = from < to ? from : to; i < (from < to ? to : from); i++) {
        const struct timeline_step *step = timeline->steps.items[i];
        for (size_t j = 0; j < step->files.count; j++)
            if (!list_contains_string(&event.files, step->files.items[j]))
                list_push(&event.files, step->files.items[j]);
        for (size_t j = 0; j < step->versions.count; j++)
            list_push_unique(&units, step->versions.items[j]->unit);
    }
    event.diagnostics = session->travel.warnings;
    running_adopt(session->travel.running);
    timeline->running = to;
    timeline_model(timeline, to);
    recovery_reloaded(session->recovery, &units);
    char *message = to == latest ? string_copy("The game runs the saved code again")
                                 : string_format("The game runs generation %u of %u, not the saved code", to, latest);
    event.message = message;
    session_emit(session, &event);
    free(message);
    list_clear(&event.files);
    list_clear(&units);
}

static void on_committed(void *user, const struct wire_committed *result, const void *report, size_t size) {
    (void)report, (void)size;
    struct session *session = user;
    if (result->outcome == WIRE_APPLIED)
        arrive(session, result);
    else
        refuse(session, DIAGNOSTIC_LOAD_FAILED, exchange_explain_unwritten(result));
    end(session);
    session_status_changed(session);
    round_resume(session->round);
}

static void request_pause(void *session) {
    exchange_request(session, (struct exchange_hooks){session, on_paused, on_committed, request_pause},
                     !safe_point_exists(session));
}
