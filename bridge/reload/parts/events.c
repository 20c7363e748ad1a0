#include "reload/parts/events.h"

#include "base/handle.h"
#include "base/memory.h"

#include <stdlib.h>

struct listening {
    event_listener *listener;
    void *user;
};
DEFINE_LIST(listening_list, struct listening *);

struct events {
    uv_timer_t status_timer;
    void (*before_status)(void *user);
    void *user;
    struct listening_list listenings;
    bool has_exited;
    struct diagnostic_list notices, project_notices, build_errors;
};

struct events *events_create(uv_loop_t *loop, void (*before_status)(void *user), void *user) {
    struct events *events = memory_alloc(sizeof *events);
    *events = (struct events){.before_status = before_status, .user = user};
    uv_timer_init(loop, &events->status_timer);
    events->status_timer.data = events;
    return events;
}

void events_destroy(struct events *events) {
    list_deinit(&events->listenings, free);
    list_deinit(&events->notices, diagnostic_destroy);
    list_deinit(&events->project_notices, diagnostic_destroy);
    list_deinit(&events->build_errors, diagnostic_destroy);
    handle_close_and_free(&events->status_timer);
}

/* ---- Listeners ---- */

void events_listen(struct events *events, event_listener *listener, void *user) {
    list_push(&events->listenings, memory_copy(&(struct listening){listener, user}, sizeof(struct listening)));
}

void events_unlisten(struct events *events, event_listener *listener, void *user) {
    for (size_t i = 0; i < events->listenings.count; i++) {
        struct listening *listening = events->listenings.items[i];
        if (listening->listener == listener && listening->user == user) {
            list_remove(&events->listenings, listening);
            free(listening);
            return;
        }
    }
}

/* It goes through a copy of the list, which a listener may change. */
static void tell_listeners(struct events *events, const struct event *event) {
    struct listening_list all = {0};
    for (size_t i = 0; i < events->listenings.count; i++)
        list_push(&all, events->listenings.items[i]);
    for (size_t i = 0; i < all.count; i++)
        if (list_contains(&events->listenings, all.items[i]))
            all.items[i]->listener(all.items[i]->user, event);
    list_clear(&all);
}

/* ---- Events ---- */

static void forget_in_files(struct events *events, struct diagnostic_list *kept, const struct string_list *files,
                            bool only_newer_sources) {
    for (size_t i = kept->count; i-- > 0;) {
        struct diagnostic *diagnostic = kept->items[i];
        if (!list_contains_string(files, diagnostic->location.file) ||
            (only_newer_sources && diagnostic->kind != DIAGNOSTIC_SOURCE_NEWER))
            continue;
        list_remove(kept, diagnostic);
        diagnostic_destroy(diagnostic);
        events_status_changed(events);
    }
}

void events_emit(struct events *events, const struct event *event) {
    if (event->kind == EVENT_COMPILING || event->kind == EVENT_UNCHANGED)
        forget_in_files(events, &events->build_errors, &event->files, false);
    if (event->kind == EVENT_RELOADED)
        forget_in_files(events, &events->project_notices, &event->files, true);
    if (events->has_exited)
        return;
    events->has_exited = event->kind == EVENT_EXITED;
    tell_listeners(events, event);
}

void events_emit_build(struct events *events, const struct event *event) {
    if (event->kind != EVENT_BUILDING) {
        list_deinit(&events->build_errors, diagnostic_destroy);
        diagnostics_merge(&events->build_errors, &event->diagnostics);
        events_status_changed(events);
    }
    tell_listeners(events, event);
}

static void on_status_due(uv_timer_t *timer) {
    struct events *events = timer->data;
    events->before_status(events->user);
    events_emit(events, &(struct event){.kind = EVENT_STATUS});
}

void events_status_changed(struct events *events) {
    uv_timer_start(&events->status_timer, on_status_due, 0, 0);
}

/* ---- Notices ---- */

void events_add_notices(struct events *events, struct diagnostic_list *notices) {
    if (!notices->count)
        return;
    events_emit(events, &(struct event){.kind = EVENT_NOTICE, .diagnostics = *notices});
    diagnostics_merge(&events->notices, notices);
    list_deinit(notices, diagnostic_destroy);
    events_status_changed(events);
}

void events_clear_notices(struct events *events) {
    list_deinit(&events->notices, diagnostic_destroy);
}

void events_set_project_notices(struct events *events, const struct diagnostic_list *notices) {
    list_deinit(&events->project_notices, diagnostic_destroy);
    diagnostics_merge(&events->project_notices, notices);
    if (notices->count)
        events_emit(events, &(struct event){.kind = EVENT_NOTICE, .diagnostics = *notices});
    events_status_changed(events);
}

void events_list_diagnostics(const struct events *events, struct diagnostic_list *diagnostics) {
    diagnostics_merge(diagnostics, &events->notices);
    diagnostics_merge(diagnostics, &events->project_notices);
    diagnostics_merge(diagnostics, &events->build_errors);
}
