#include "session/reload.h"

#include "base/file.h"
#include "base/memory.h"
#include "link/libraries.h"
#include "wire/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONNECT_MS = 20000,
    EXIT_MS = 2000 /* from the end of the connection to the end of a game that is exiting */
};

struct held_message {
    uint32_t kind;
    size_t size;
    _Alignas(8) char body[];
};

void session_emit(struct session *session, const struct event *event) {
    /* A listener may remove itself. */
    struct list listeners = {0};
    for (size_t i = 0; i < session->listeners.count && (!session->exited || event->kind == EVENT_EXITED); i++)
        list_push(&listeners, session->listeners.items[i]);
    for (size_t i = 0; i < listeners.count; i++) {
        const struct session_listener_entry *entry = listeners.items[i];
        if (list_contains(&session->listeners, entry))
            entry->call(entry->user, event);
    }
    list_deinit(&listeners, NULL);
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

void session_notice(struct session *session, struct list *diagnostics) {
    if (!diagnostics->count)
        return;
    session_emit(session, &(struct event){.kind = EVENT_NOTICE, .diagnostics = *diagnostics});
    diagnostics_merge(&session->notices, diagnostics);
    list_deinit(diagnostics, diagnostic_destroy);
    session_status_changed(session);
}

static void notice_about_game(struct session *session, enum diagnostic_kind kind, const char *problem,
                              const char *detail) {
    struct list notices = {0};
    diagnostic_add(&notices, kind,
                   (struct location){.file = session->program_path ? session->program_path : session->project_folder},
                   "%s%s.", problem, detail);
    session_notice(session, &notices);
}

static void on_project_notice(void *user, const struct list *diagnostics) {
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

static void on_crashed(void *session, const struct list *diagnostics, bool recovered) {
    if (snippets_note_crash(session, diagnostics))
        return;
    session_emit(session,
                 &(struct event){.kind = recovered ? EVENT_CRASHED : EVENT_NOTICE, .diagnostics = *diagnostics});
    session_status_changed(session);
}

void session_release_crashes(struct session *session) {
    struct list held = {0};
    list_take(&held, &session->crash_messages);
    for (size_t i = 0; i < held.count; i++) {
        const struct held_message *message = held.items[i];
        recovery_receive(session->recovery, message->kind, message->body, message->size);
    }
    list_deinit(&held, free);
}

/* A fix that was saved at the crash is to be waiting at the safe point by the time the game goes on. */
static void take_crash(struct session *session, uint32_t kind, const void *body, size_t size) {
    struct held_message *message = memory_alloc(sizeof *message + size);
    *message = (struct held_message){kind, size};
    memcpy(message->body, body, size);
    list_push(&session->crash_messages, message);
    const struct reload *reload = session->reload;
    if (!reload || !reload->waits || (reload->phase != PHASE_LOADING && reload->phase != PHASE_GATED))
        session_release_crashes(session);
}

static void on_message(void *user, uint32_t kind, const void *body, size_t size) {
    struct session *session = user;
    if (kind >= WIRE_CRASH_FIRST && kind <= WIRE_CRASH_LAST)
        take_crash(session, kind, body, size);
    else if (kind >= WIRE_SNIPPET_FIRST && kind <= WIRE_SNIPPET_LAST)
        snippets_receive(session, kind, body, size);
    else if (kind == WIRE_OPEN && size == sizeof(uint64_t))
        open_function(session, *(const uint64_t *)body);
    else if (kind == WIRE_EXITING && size == sizeof session->exit_status)
        memcpy(&session->exit_status, body, size);
    else if (kind >= WIRE_ASSET_FIRST && kind <= WIRE_ASSET_LAST)
        assets_receive(session->assets, kind, body, size);
    else if (kind == WIRE_LOADED)
        delivery_take_loaded(session, body, size);
    else if (kind != WIRE_IMAGES)
        exchange_receive(session, kind, body, size);
    else if (session->connected)
        loader_receive(session, body, size);
    else if (size >= sizeof(struct wire_images))
        game_send(session->game, WIRE_PROCEED, body, sizeof(struct wire_images));
}

static void on_connected(void *user) {
    struct session *session = user;
    uv_timer_stop(&session->patience_timer);
    list_deinit(&session->notices, diagnostic_destroy);
    session->cut_off = game_hello(session->game)->commits != 0;
    session->connected = !session->cut_off;
    if (session->cut_off)
        notice_about_game(session, DIAGNOSTIC_OUT_OF_STEP,
                          "This game has been reloaded by a Graft that has since ended", "");
}

static void on_still_running(uv_timer_t *timer) {
    struct session *session = timer->data;
    if (session->exited)
        return;
    session->cut_off = true;
    session->lost_edit = false;
    notice_about_game(session, DIAGNOSTIC_OUT_OF_STEP, "The game runs on without its connection to Graft",
                      ": it has closed Graft's descriptors, or called exec()");
    round_reconsider(session->round);
}

static void on_lost(void *user, const char *reason) {
    struct session *session = user;
    session->connected = false;
    session->cut_off |= reason != NULL;
    session->lost_edit = session->reload != NULL;
    round_abandon(session->round);
    if (reason)
        notice_about_game(session, DIAGNOSTIC_NOT_CONNECTED, "Graft can't work with this game: ", reason);
    else
        uv_timer_start(&session->patience_timer, on_still_running, EXIT_MS, 0);
}

static void on_patience_over(uv_timer_t *timer) {
    struct session *session = timer->data;
    if (!session->debugger_stopped)
        notice_about_game(session, DIAGNOSTIC_NOT_CONNECTED, "The game has not loaded Graft's runtime",
                          ": it may be linked statically, be set-uid, or be started in a way that drops LD_PRELOAD");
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

static struct game *open_game(struct session *session, int pid, char **error) {
    char parent[WIRE_FOLDER_SIZE];
    wire_folder(parent);
    struct game_hooks hooks = {session, on_connected, on_message, on_lost};
    char *path = pid ? string_format("%s/game-%d", parent, pid) : string_format("%s/game", session->folder);
    struct game *game = (pid ? game_connect : game_listen)(session->loop, path, hooks);
    if (!game && pid)
        *error = string_format("Process %d is not a game of yours with Graft's runtime (%s). Link it with `graft flags "
                               "--libs`, or start it with `graft run`.",
                               pid, strerror(errno));
    else if (!game)
        *error = string_format("The socket %s can't be opened: %s.", path, strerror(errno));
    free(path);
    return game;
}

struct session *session_create(uv_loop_t *loop, const struct session_options *options, char **error) {
    *error = NULL;
    struct session *session = memory_alloc(sizeof *session);
    *session = (struct session){.loop = loop, .exit_status = -1, .folder = make_folder(error)};
    session->game = session->folder ? open_game(session, options->attach_pid, error) : NULL;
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
    uv_timer_start(&session->patience_timer, on_patience_over, CONNECT_MS, 0);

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
    session->program = program_create();
    session->recovery = recovery_create(session->program, session->game, !options->no_unguarded_recovery,
                                        (struct recovery_hooks){session, owns, on_crashed});
    session->layouts = layouts_create(session->program->sources);
    session->libraries = libraries_create(session->project_folder);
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
    assets_destroy(session->assets);
    rehearsals_deinit(session);
    list_deinit(&session->drafted_files, NULL);
    round_destroy(session->round);
    timeline_deinit(&session->timeline);
    modules_deinit(session);
    loader_deinit(session);
    libraries_destroy(session->libraries);
    layouts_destroy(session->layouts);
    recovery_destroy(session->recovery);
    program_destroy(session->program);
    project_destroy(session->project);
    game_destroy(session->game);
    folder_remove(session->folder);
    list_deinit(&session->listeners, free);
    list_deinit(&session->crash_messages, free);
    list_deinit(&session->notices, diagnostic_destroy);
    list_deinit(&session->project_notices, diagnostic_destroy);
    list_deinit(&session->generations, NULL);
    list_deinit(&session->hooked, NULL);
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

void session_environment(const struct session *session, const char *preload, struct list *variables) {
    preload = preload ? preload : "";
    list_push(variables, string_format("%s=%s/game", WIRE_BRIDGE_VARIABLE, session->folder));
    list_push(variables, string_format("%s=%s", WIRE_PRELOAD_VARIABLE, preload));
    list_push(variables,
              string_format("LD_PRELOAD=%s%s%s/libgraft.so", preload, preload[0] ? ":" : "", session->folder));
}

void session_game_exited(struct session *session, int status) {
    if (session->exited)
        return;
    game_drain(session->game);
    session->connected = false;
    bool lost_edit = session->lost_edit || session->reload || round_is_compiling(session->round);
    round_abandon(session->round);
    session->exited = true;
    game_remove_socket(game_hello(session->game)->pid);
    if (status < 0)
        status = session->exit_status >= 0 ? session->exit_status : 0;
    session_emit(session, &(struct event){.kind = EVENT_EXITED,
                                          .status = status,
                                          .message = lost_edit ? "An edit was still on its way." : NULL});
}

bool session_is_cut_off(const struct session *session) {
    return session->cut_off;
}

void session_saving(struct session *session, const struct list *files) {
    assets_note_editor(session->assets, files, false);
}

void session_saved(struct session *session, const struct list *files) {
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
    return recovery_retry(session->recovery, id);
}
