/* Tells the outcome of each save once. A unit is `awaiting` from its save until an event has answered for it, so an
 * edit that is tried again along with a later one is not heard of twice, unless it goes in. */
#include "reload/round.h"

static void add_compiler_diagnostics(const struct pending_edit *edit, struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < edit->objects.count; i++)
        diagnostics_merge(diagnostics, &edit->objects.items[i]->diagnostics);
}

void round_diagnostics(const struct round *round, struct diagnostic_list *diagnostics) {
    for (size_t i = 0; i < round->edits.count; i++) {
        const struct pending_edit *edit = round->edits.items[i];
        add_compiler_diagnostics(edit, diagnostics);
        diagnostics_merge(diagnostics, &edit->waiting);
    }
}

/* Adds an edit to an event that is being put together, if a save is waiting to hear of it. */
static bool answer(struct pending_edit *edit, struct event *event) {
    if (!pending_edit_is_awaited(edit))
        return false;
    for (size_t i = 0; i < edit->objects.count; i++)
        pending_edit_unit(edit, i)->awaiting = false;
    paths_merge(&event->files, &edit->files);
    add_compiler_diagnostics(edit, &event->diagnostics);
    return true;
}

static void emit_and_deinit(struct session *session, struct event *event, bool wanted) {
    if (wanted)
        session_emit(session, event);
    event_deinit(event);
}

void outcomes_tell_held_back(struct round *round) {
    struct event failed = {.kind = EVENT_FAILED}, queued = {.kind = EVENT_QUEUED};
    bool any_failed = false;
    for (size_t i = 0; i < round->edits.count; i++) {
        struct pending_edit *edit = round->edits.items[i];
        if (edit->standing == STANDING_SET_ASIDE) {
            any_failed |= answer(edit, &failed);
        } else if (edit->standing == STANDING_DISABLED && answer(edit, &queued)) {
            diagnostics_merge(&queued.diagnostics, &edit->waiting);
            queued.message = edit->waiting.items[0]->message;
        }
    }
    emit_and_deinit(round->session, &failed, any_failed);
    emit_and_deinit(round->session, &queued, queued.message != NULL);
}

void outcomes_tell_failure(struct round *round, const struct pending_edit_list *edits, const struct reload *reload,
                           enum event_kind outcome) {
    struct event event = {.kind = outcome};
    bool told = false;
    for (size_t i = 0; i < edits->count; i++)
        told |= answer(edits->items[i], &event);
    diagnostics_merge(&event.diagnostics, &reload->diagnostics);
    if (outcome == EVENT_QUEUED)
        event.message = reload->diagnostics.items[reload->diagnostics.count - 1]->message;
    emit_and_deinit(round->session, &event, told);
}

void outcomes_tell_queued(void *user, const char *why, const struct diagnostic_list *diagnostics) {
    struct round *round = user;
    struct event event = {.kind = EVENT_QUEUED, .message = why};
    bool is_news = false;
    for (size_t i = 0; i < round->edits.count; i++) {
        struct pending_edit *edit = round->edits.items[i];
        if (edit->standing != STANDING_CANDIDATE)
            continue;
        is_news |= !edit->told_of_wait && pending_edit_is_awaited(edit);
        edit->told_of_wait = true;
        paths_merge(&event.files, &edit->files);
        add_compiler_diagnostics(edit, &event.diagnostics);
    }
    diagnostics_merge(&event.diagnostics, diagnostics);
    round->session->reload->waits = true;
    emit_and_deinit(round->session, &event, is_news);
    session_status_changed(round->session);
}

static void record_applied(struct round *round, struct reload *reload, struct event *event) {
    struct session *session = round->session;
    struct live_unit_list units = {0};
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    for (size_t i = 0; i < reload->objects.count; i++) {
        struct object_file *object = reload->objects.items[i];
        struct tracked_unit *tracked = object->unit->user;
        project_applied(session->project, object, event->generation);
        list_push(&units, tracked->live);
        tracked->applied_serial = object->serial;
        list_deinit(&tracked->warnings, diagnostic_destroy);
        diagnostics_merge(&tracked->warnings, &object->diagnostics);
        diagnostics_merge(&tracked->warnings, &reload->diagnostics);
        tracked->module->generation = event->generation;
        tracked->module->reloaded_at = (double)now.tv_sec * 1e3 + now.tv_usec / 1e3;
        tracked->module->ms = event->ms;
    }
    recovery_reloaded(session->recovery, &units);
    list_clear(&units);
}

static enum draft_use draft_use(const struct reload *reload) {
    for (size_t i = 0; i < reload->objects.count; i++)
        if (!reload->objects.items[i]->drafted)
            return DRAFT_UNUSED;
    return reload->was_rehearsed ? DRAFT_LINKED : DRAFT_COMPILED;
}

void outcomes_tell_applied(struct round *round, struct reload *reload) {
    struct event event = {.kind = EVENT_RELOADED,
                          .generation = reload->plan->generation,
                          .message = reload->summary.bytes,
                          .draft = draft_use(reload),
                          .pause_ms = reload->pause_ms};
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        event.stage_ms[stage] = reload->stage_ms[stage];
        event.ms += event.stage_ms[stage];
    }
    paths_merge(&event.files, &reload->files);
    for (size_t i = 0; i < reload->objects.count; i++)
        diagnostics_merge(&event.diagnostics, &reload->objects.items[i]->diagnostics);
    diagnostics_merge(&event.diagnostics, &reload->diagnostics);
    record_applied(round, reload, &event);
    round_prune(round);
    emit_and_deinit(round->session, &event, true);
}
