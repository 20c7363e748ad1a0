#include "front/session/session.h"

#include "base/memory.h"
#include "features/assets/assets.h"
#include "features/doctor/image_checks.h"
#include "features/open/open.h"

#include <stdlib.h>

struct session {
    struct reloader *reloader;
    const struct reload_context *context;
    struct recovery *recovery;
    struct assets *assets;
    struct snippets *snippets;

    /* What the last status has borrowed. */
    struct diagnostic_list diagnostics;
    struct string_list drafted_files;
};

/* ---- From the reloader ---- */

static void on_message(void *user, uint32_t kind, const void *body, size_t size) {
    const struct session *session = user;
    if (kind >= WIRE_CRASH_FIRST && kind <= WIRE_CRASH_LAST)
        recovery_receive(session->recovery, kind, body, size);
    else if (kind >= WIRE_SNIPPET_FIRST && kind <= WIRE_SNIPPET_LAST)
        snippets_receive(session->snippets, kind, body, size);
    else if (kind >= WIRE_ASSET_FIRST && kind <= WIRE_ASSET_LAST)
        assets_receive(session->assets, kind, body, size);
    else if (kind == WIRE_OPEN_SOURCE && size == sizeof(uint64_t))
        open_function(session->context, *(const uint64_t *)body);
}

static struct recovery *recovery_of(const void *session) {
    return ((const struct session *)session)->recovery;
}

static struct assets *assets_of(const void *session) {
    return ((const struct session *)session)->assets;
}

static void on_ready(void *session) {
    recovery_take_over(recovery_of(session));
}

static bool is_users_image(void *session, struct image *image) {
    (void)session;
    return doctor_has_own_sources(image);
}

static void on_image_loaded(void *session, struct image *image, struct diagnostic_list *notices) {
    (void)session;
    doctor_examine_image(image, notices);
}

static void on_image_unloaded(void *session, const struct image *image) {
    recovery_forget_image(recovery_of(session), image);
}

static void on_code_written(void *session, const char *file) {
    if (assets_of(session)) /* the project may say so while it is being made */
        assets_note_code(assets_of(session), file);
}

static void on_status_changed(void *user) {
    const struct session *session = user;
    snippets_advance(session->snippets);
    assets_advance(session->assets);
}

static void on_debugger_changed(void *user) {
    const struct session *session = user;
    snippets_restart_clock(session->snippets);
    assets_advance(session->assets);
}

static bool delays_pause(void *session) {
    return assets_are_being_written(assets_of(session));
}

static void on_paused_at_safe_point(void *session, const struct stack *stack) {
    recovery_note_safe_point(recovery_of(session), stack);
}

static uint64_t find_safe_point_site(void *session, int thread) {
    return recovery_safe_point_site(recovery_of(session), thread);
}

static void on_completing_commit(void *session, struct commit *commit) {
    recovery_prepare_reload(recovery_of(session), commit);
}

static void on_sending_commit(void *session, uint32_t pause, const struct string_list *files) {
    assets_join_commit(assets_of(session), pause, files);
}

static void on_committed(void *session, const struct live_unit_list *units) {
    recovery_reloaded(recovery_of(session), units);
}

/* ---- Between the features ---- */

static bool owns(void *user, const char *file) {
    const struct session *session = user;
    return project_owns(session->context->project, file) || snippets_have_file(session->snippets, file);
}

static void on_crashed(void *user, const struct diagnostic_list *diagnostics, bool recovered, bool waits) {
    const struct session *session = user;
    if (snippets_note_crash(session->snippets, diagnostics))
        return;
    events_emit(session->context->events, &(struct event){.kind = recovered ? EVENT_CRASHED : EVENT_NOTICE,
                                                          .message = waits ? "The game waits for the fix" : NULL,
                                                          .diagnostics = *diagnostics});
    events_status_changed(session->context->events);
}

static void stop_snippet(void *session, int thread) {
    recovery_stop_callback(recovery_of(session), thread);
}

static void forget_crashes(void *session, const struct diagnostic_list *crashes) {
    recovery_forget(recovery_of(session), crashes);
}

static char *predict_recovery(void *session, const struct wire_thread *thread, int signal) {
    return recovery_predict(recovery_of(session), thread, signal);
}

static bool abandon_call(void *session, const struct wire_thread *thread, char **message) {
    return recovery_abandon(recovery_of(session), thread, message);
}

static void list_skipped(void *session, struct const_string_list *functions) {
    const struct skipped_call_list *skipped = recovery_skipped(recovery_of(session));
    for (size_t i = 0; i < skipped->count; i++)
        if (!skipped->items[i]->object)
            list_push(functions, skipped->items[i]->function);
}

struct debuggee session_debuggee(struct session *session) {
    return (struct debuggee){session->reloader, session, owns, predict_recovery, abandon_call, list_skipped};
}

/* ---- The session's life ---- */

struct session *session_create(uv_loop_t *loop, const struct session_options *options, char **error) {
    struct session *session = memory_alloc(sizeof *session);
    struct reload_hooks hooks = {.user = session,
                                 .message = on_message,
                                 .ready = on_ready,
                                 .is_users_image = is_users_image,
                                 .image_loaded = on_image_loaded,
                                 .image_unloaded = on_image_unloaded,
                                 .code_written = on_code_written,
                                 .status_changed = on_status_changed,
                                 .debugger_changed = on_debugger_changed,
                                 .delays_pause = delays_pause,
                                 .paused_at_safe_point = on_paused_at_safe_point,
                                 .safe_point_site = find_safe_point_site,
                                 .completing_commit = on_completing_commit,
                                 .sending_commit = on_sending_commit,
                                 .committed = on_committed};
    *error = NULL;
    session->reloader = reloader_create(loop, &options->reloader, hooks, error);
    if (!session->reloader) {
        free(session);
        return NULL;
    }
    session->context = reloader_context(session->reloader);
    session->recovery =
        recovery_create(session->context->model->program, session->context->game, !options->no_unguarded_recovery,
                        (struct recovery_hooks){session, owns, on_crashed});
    session->assets = assets_create(session->reloader);
    session->snippets =
        snippets_create(session->reloader, (struct snippet_hooks){session, stop_snippet, forget_crashes});
    return session;
}

void session_destroy(struct session *session) {
    if (!session)
        return;
    snippets_destroy(session->snippets);
    assets_destroy(session->assets);
    recovery_destroy(session->recovery);
    reloader_destroy(session->reloader);
    list_deinit(&session->diagnostics, diagnostic_destroy);
    list_clear(&session->drafted_files);
    free(session);
}

struct reloader *session_reloader(const struct session *session) {
    return session->reloader;
}

struct project *session_project(const struct session *session) {
    return session->context->project;
}

struct events *session_events(const struct session *session) {
    return session->context->events;
}

struct snippets *session_snippets(const struct session *session) {
    return session->snippets;
}

/* ---- Requests that concern several parts ---- */

struct session_status session_status(struct session *session) {
    const struct reload_context *context = session->context;
    const struct skipped_call_list *skipped = recovery_skipped(session->recovery);
    struct live_unit_list crashed = {0};
    for (size_t i = 0; i < skipped->count; i++)
        list_push(&crashed, skipped->items[i]->unit);
    list_deinit(&session->diagnostics, diagnostic_destroy);
    events_list_diagnostics(context->events, &session->diagnostics);
    diagnostics_merge(&session->diagnostics, recovery_diagnostics(session->recovery));
    diagnostics_merge(&session->diagnostics, snippets_diagnostics(session->snippets));
    assets_diagnostics(session->assets, &session->diagnostics);
    struct reloader_status status = reloader_status(session->reloader, &crashed, &session->diagnostics);
    list_clear(&crashed);
    list_clear(&session->drafted_files);
    project_drafted_files(context->project, &session->drafted_files);
    return (struct session_status){.ready = reloader_is_ready(session->reloader),
                                   .busy = status.busy,
                                   .preparing = status.preparing,
                                   .scanning = project_is_scanning(context->project),
                                   .pid = game_hello(context->game)->pid,
                                   .program = reloader_program(session->reloader),
                                   .folder = project_folder(context->project),
                                   .generation = context->model->timeline.running,
                                   .modules = modules_list(context->modules),
                                   .skipped = skipped,
                                   .diagnostics = &session->diagnostics,
                                   .drafts = &session->drafted_files,
                                   .timeline = &context->model->timeline.steps};
}

void session_saving(struct session *session, const struct string_list *files) {
    assets_note_editor(session->assets, files, false);
}

void session_saved(struct session *session, const struct string_list *files) {
    assets_note_editor(session->assets, files, true);
    project_saved(session->context->project, files);
}

bool session_retry(struct session *session, unsigned id) {
    events_status_changed(session->context->events);
    /* A loop that has crashed goes on at any commit, also at one that changes nothing. */
    if (!id && recovery_is_parked(session->recovery))
        free(reloader_step(session->reloader, 0));
    return recovery_retry(session->recovery, id);
}
