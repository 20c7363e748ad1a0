/* Tells the listeners what has happened. Changes of the status are gathered, and told once in a turn of the loop; what
 * has been waiting for the session to be idle goes on at that moment too. */
#include "reload/state.h"

#include "base/memory.h"

#include <stdlib.h>

static void tell_listeners(struct session *session, const struct event *event) {
    /* A listener may remove itself. */
    struct session_listener_entry_list listeners = {0};
    for (size_t i = 0; i < session->listeners.count; i++)
        list_push(&listeners, session->listeners.items[i]);
    for (size_t i = 0; i < listeners.count; i++) {
        const struct session_listener_entry *entry = listeners.items[i];
        if (list_contains(&session->listeners, entry))
            entry->call(entry->user, event);
    }
    list_clear(&listeners);
}

/* Of a failed build, in `files` or in any file if that is null. */
static void forget_build_errors(struct session *session, const struct string_list *files) {
    for (size_t i = session->build_errors.count; i-- > 0;) {
        struct diagnostic *error = session->build_errors.items[i];
        if (files && !list_contains_string(files, error->location.file))
            continue;
        list_remove(&session->build_errors, error);
        diagnostic_destroy(error);
        session_status_changed(session);
    }
}

static void forget_newer_notices(struct session *session, const struct string_list *reloaded) {
    for (size_t i = session->project_notices.count; i-- > 0;) {
        struct diagnostic *notice = session->project_notices.items[i];
        if (notice->kind != DIAGNOSTIC_SOURCE_NEWER || !list_contains_string(reloaded, notice->location.file))
            continue;
        list_remove(&session->project_notices, notice);
        diagnostic_destroy(notice);
        session_status_changed(session);
    }
}

void session_emit(struct session *session, const struct event *event) {
    if (event->kind == EVENT_COMPILING || event->kind == EVENT_UNCHANGED)
        forget_build_errors(session, &event->files);
    if (event->kind == EVENT_RELOADED)
        forget_newer_notices(session, &event->files);
    if (!session->exited || event->kind == EVENT_EXITED)
        tell_listeners(session, event);
}

/* A debugger may restart a game that has ended, so these are told even then. */
void session_report_build(struct session *session, const struct event *event) {
    if (event->kind != EVENT_BUILDING) {
        forget_build_errors(session, NULL);
        diagnostics_merge(&session->build_errors, &event->diagnostics);
        session_status_changed(session);
    }
    tell_listeners(session, event);
}

void session_listen(struct session *session, session_listener *listener, void *user) {
    struct session_listener_entry entry = {listener, user};
    list_push(&session->listeners, memory_copy(&entry, sizeof entry));
}

void session_unlisten(struct session *session, session_listener *listener, void *user) {
    for (size_t i = 0; i < session->listeners.count; i++) {
        struct session_listener_entry *entry = session->listeners.items[i];
        if (entry->call == listener && entry->user == user) {
            list_remove(&session->listeners, entry);
            free(entry);
            return;
        }
    }
}

static void on_status_due(uv_timer_t *timer) {
    snippets_advance(timer->data);
    assets_advance(((struct session *)timer->data)->assets);
    rehearsals_advance(timer->data);
    session_emit(timer->data, &(struct event){.kind = EVENT_STATUS});
}

void session_status_changed(struct session *session) {
    uv_timer_start(&session->status_timer, on_status_due, 0, 0);
}

void session_notice(struct session *session, struct diagnostic_list *diagnostics) {
    if (!diagnostics->count)
        return;
    session_emit(session, &(struct event){.kind = EVENT_NOTICE, .diagnostics = *diagnostics});
    diagnostics_merge(&session->notices, diagnostics);
    list_deinit(diagnostics, diagnostic_destroy);
    session_status_changed(session);
}
