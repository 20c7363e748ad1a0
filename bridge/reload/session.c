/* Makes a session of its parts and takes it apart, and hands the editor's requests to them. */
#include "reload/reload.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "build/link/libraries.h"
#include "reload/continuations.h"
#include "reload/facts.h"
#include "reload/running.h"
#include "wire/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void on_project_notice(void *user, const struct diagnostic_list *diagnostics) {
    struct session *session = user;
    list_deinit(&session->project_notices, diagnostic_destroy);
    diagnostics_merge(&session->project_notices, diagnostics);
    if (diagnostics->count)
        session_emit(session, &(struct event){.kind = EVENT_NOTICE, .diagnostics = *diagnostics});
    session_status_changed(session);
}

static void on_prepared(void *session) {
    rehearsals_advance(session);
    session_status_changed(session);
}

static bool owns(void *session, const char *file) {
    return session_owns(session, file);
}

static void on_crashed(void *session, const struct diagnostic_list *diagnostics, bool recovered, bool waits) {
    if (snippets_note_crash(session, diagnostics))
        return;
    session_emit(session, &(struct event){.kind = recovered ? EVENT_CRASHED : EVENT_NOTICE,
                                          .message = waits ? "The game waits for the fix" : NULL,
                                          .diagnostics = *diagnostics});
    session_status_changed(session);
}

static char *make_folder(char **error) {
    char parent[WIRE_FOLDER_SIZE];
    if (!wire_folder(parent)) {
        *error = string_format("%s is not a private folder of yours. Remove it, or run `chmod 700` on it.", parent);
        return NULL;
    }
    char *folder = string_format("%s/session-%d", parent, getpid());
    /* LD_PRELOAD has no way to quote a space or a colon, so the runtime goes by a link. */
    char *runtime = path_in_installation("lib/libgraft.so"), *link = string_format("%s/libgraft.so", folder);
    folder_remove(folder);
    if (access(runtime, R_OK) < 0)
        *error = string_format("Graft's runtime %s can't be read: %s. Install Graft again.", runtime, strerror(errno));
    else if (mkdir(folder, 0700) < 0 || symlink(runtime, link) < 0)
        *error =
            string_format("%s can't be made: %s. Check that /tmp is writable and has room.", folder, strerror(errno));
    free(link);
    free(runtime);
    if (*error) {
        free(folder);
        return NULL;
    }
    return folder;
}

/* The XDG Base Directory Specification has a relative path ignored. */
static char *find_cache(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && base[0] == '/')
        return string_format("%s/graft", base);
    return home && home[0] == '/' ? string_format("%s/.cache/graft", home) : NULL;
}

struct session *session_create(uv_loop_t *loop, const struct session_options *options, char **error) {
    *error = NULL;
    struct session *session = memory_alloc(sizeof *session);
    *session = (struct session){.loop = loop, .exit_status = -1, .folder = make_folder(error)};
    session->game = session->folder ? connection_open(session, options->attach_pid, error) : NULL;
    if (!session->game) {
        if (session->folder)
            folder_remove(session->folder);
        free(session->folder);
        free(session);
        return NULL;
    }
    session->project_folder = path_resolve(NULL, options->project.folder ? options->project.folder : ".");
    session->program_path = options->project.program ? path_resolve(NULL, options->project.program) : NULL;
    session->safe_point_name = string_copy(options->safe_point);
    for (char **name = options->disabled_modules; name && *name; name++)
        list_push(&session->disabled, string_copy(*name));
    uv_timer_init(loop, &session->status_timer);
    uv_timer_init(loop, &session->patience_timer);
    uv_timer_init(loop, &session->snippet_timer);
    session->status_timer.data = session->patience_timer.data = session->snippet_timer.data = session;
    session->open_handles = 3;
    connection_await(session);

    struct project_options project = options->project;
    project.folder = session->project_folder;
    project.scratch = session->folder;
    session->assets = assets_create(session);
    char *cache = find_cache();
    project.cache = cache;
    session->project = project_create(loop, &project,
                                      (struct project_hooks){session, round_progress, round_settled, on_project_notice,
                                                             loader_claim_again, loader_dormant, loader_scanned,
                                                             assets_note_code, on_prepared});
    free(cache);
    session->front_end = front_end_create(loop, &(struct front_end_options){.scratch = session->folder});
    session->program = program_create();
    session->recovery = recovery_create(session->program, session->game, !options->no_unguarded_recovery,
                                        (struct recovery_hooks){session, owns, on_crashed});
    session->layouts = layouts_create(session->program->sources);
    session->libraries = libraries_create(session->project_folder);
    session->continuations = continuations_create(session);
    session->round = round_create(session);
    return session;
}

static void on_timer_closed(uv_handle_t *timer) {
    struct session *session = timer->data;
    if (--session->open_handles == 0)
        free(session);
}

void session_destroy(struct session *session) {
    if (!session)
        return;
    snippets_deinit(session);
    list_deinit(&session->snippet_diagnostics, diagnostic_destroy);
    reload_destroy(session->reload);
    running_destroy(session->travel.running);
    list_deinit(&session->travel.warnings, diagnostic_destroy);
    continuations_destroy(session->continuations);
    list_deinit(&session->activations, activation_destroy);
    map_deinit(&session->facts, facts_destroy);
    assets_destroy(session->assets);
    rehearsals_deinit(session);
    list_clear(&session->drafted_files);
    round_destroy(session->round);
    timeline_deinit(&session->timeline);
    modules_deinit(session);
    loader_deinit(session);
    libraries_destroy(session->libraries);
    layouts_destroy(session->layouts);
    recovery_destroy(session->recovery);
    program_destroy(session->program);
    front_end_destroy(session->front_end);
    project_destroy(session->project);
    journal_close(session->journal, session->exited || system_has_ended(game_hello(session->game)->pid));
    game_destroy(session->game);
    folder_remove(session->folder);
    list_deinit(&session->listeners, free);
    list_deinit(&session->crash_messages, free);
    list_deinit(&session->notices, diagnostic_destroy);
    list_deinit(&session->build_errors, diagnostic_destroy);
    list_deinit(&session->project_notices, diagnostic_destroy);
    list_clear(&session->generations);
    list_clear(&session->hooked);
    commit_deinit(&session->relayed_calls);
    commit_deinit(&session->direct_calls);
    free(session->folder);
    free(session->project_folder);
    free(session->program_path);
    free(session->safe_point_name);
    uv_close((uv_handle_t *)&session->snippet_timer, on_timer_closed);
    uv_close((uv_handle_t *)&session->status_timer, on_timer_closed);
    uv_close((uv_handle_t *)&session->patience_timer, on_timer_closed);
}

const char *session_folder(const struct session *session) {
    return session->folder;
}

void session_saving(struct session *session, const struct string_list *files) {
    assets_note_editor(session->assets, files, false);
}

void session_saved(struct session *session, const struct string_list *files) {
    assets_note_editor(session->assets, files, true);
    project_saved(session->project, files);
}

bool session_draft(struct session *session, const char *file, const char *text) {
    return project_draft(session->project, file, text);
}

bool session_reload(struct session *session, bool all) {
    if (!session->ready)
        return false;
    round_expect(session->round);
    project_reload(session->project, all);
    return true;
}

bool session_deoptimize(struct session *session, const char *file, bool enabled) {
    return project_deoptimize(session->project, file, enabled);
}

bool session_retry(struct session *session, unsigned id) {
    session_status_changed(session);
    /* A loop that has crashed goes on at any commit, also at one that changes nothing. */
    if (!id && recovery_is_parked(session->recovery))
        free(session_step(session, 0));
    return recovery_retry(session->recovery, id);
}
