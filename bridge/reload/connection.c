/* The session's end of the game's socket: waits for the game, hands each message to the file that it is for, and tells
 * a game that has ended from one that has only lost its connection. */
#include "reload/reload.h"

#include "base/memory.h"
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

static void notice_about_game(struct session *session, enum diagnostic_kind kind, const char *problem,
                              const char *detail) {
    struct diagnostic_list notices = {0};
    diagnostic_add(&notices, kind,
                   (struct location){.file = session->program_path ? session->program_path : session->project_folder},
                   "%s%s.", problem, detail);
    session_notice(session, &notices);
}

void session_release_crashes(struct session *session) {
    struct held_message_list held = {0};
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
    else if (kind == WIRE_OPEN_SOURCE && size == sizeof(uint64_t))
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
    const struct wire_hello *hello = game_hello(session->game);
    session->journal = journal_open(hello->pid, !hello->earlier_bridges, session->folder);
    session->commit_count = hello->commits;
    session->connected = true;
}

void connection_give_up(struct session *session) {
    session->cut_off = true;
    session->connected = false;
    notice_about_game(session, DIAGNOSTIC_OUT_OF_STEP, "This game has been reloaded by a Graft that has since ended",
                      ", and the record of those reloads is missing or doesn't match the game's files");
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

void connection_await(struct session *session) {
    uv_timer_start(&session->patience_timer, on_patience_over, CONNECT_MS, 0);
}

struct game *connection_open(struct session *session, int pid, char **error) {
    char parent[WIRE_FOLDER_SIZE];
    wire_folder(parent);
    struct game_hooks hooks = {session, on_connected, on_message, on_lost};
    char *path = pid ? string_format("%s/game-%d", parent, pid) : string_format("%s/game", session->folder);
    struct game *game = (pid ? game_connect : game_listen)(session->loop, path, hooks);
    if (!game && pid)
        *error =
            string_format("Process %d is not a game of yours with Graft's runtime (%s). Build it with `graft build "
                          "-- COMMAND`, or start it with `graft run`.",
                          pid, strerror(errno));
    else if (!game)
        *error = string_format("The socket %s can't be opened: %s.", path, strerror(errno));
    free(path);
    return game;
}

void session_environment(const struct session *session, const char *preload, struct string_list *variables) {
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
